"""Fake secrets, built at run time so that no scanner finds one in the repository."""

import random
import string

ALPHANUMERIC = string.ascii_letters + string.digits


def characters(count, seed=0, alphabet=ALPHANUMERIC):
    return "".join(random.Random(seed).choices(alphabet, k=count))


def github_token(seed=0):
    return "ghp" + "_" + characters(36, seed)


def password(seed=0):
    return "Qz" + characters(8, seed) + "47"


def address(seed=0):
    """Only the worker's layers know an e-mail address."""
    return characters(10, seed, string.ascii_lowercase) + "@" + "example.org"
