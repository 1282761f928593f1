"""Models differ in how alike they find things, so each is measured on the same few exchanges."""

import numpy as np

from memlite_hooks.base.text.words import words_of
from memlite_hooks.models.embedding.model import Model

PROBES = (
    ("Why is the page slow to load?", "The images were too large, so rendering took seconds."),
    (
        "How do we deploy to production?",
        "A release tag builds the container and ships it to the cluster.",
    ),
    (
        "The login form rejects my session",
        "The authentication cookie had expired, so users were signed out.",
    ),
    (
        "Add an index to speed up the query",
        "The database scanned the whole table, and now uses the new index.",
    ),
    ("The unit tests are flaky", "Two test cases shared a fixture and failed in random order."),
    (
        "Rename the function and update its callers",
        "I refactored the method's name in every module.",
    ),
    ("Customers are charged twice", "The payment was retried, which created a duplicate invoice."),
    ("Make the button blue in dark mode", "I changed the colour in the theme's stylesheet."),
    (
        "The process runs out of memory",
        "A leak in the buffer pool made the heap grow until it crashed.",
    ),
    ("Resolve the merge conflict", "I rebased the branch and kept both commits."),
    ("Dates show in the wrong time zone", "Timestamps were stored as local time rather than UTC."),
    ("Document the command line options", "The README now explains each flag, with examples."),
)


def measure(model: Model) -> tuple[float, float]:
    """Return the model's usual cosine for an unrelated pair, and for a related one."""
    prompts = model.embed([words_of(prompt) for prompt, _ in PROBES])
    answers = model.embed([words_of(answer) for _, answer in PROBES])
    cosines = prompts @ answers.T
    related = np.eye(len(PROBES), dtype=bool)
    return float(cosines[~related].mean()), float(cosines[related].mean())
