"""Short ids that are the same on every machine."""

try:
    # hashlib would load OpenSSL, which takes a hook 4 ms.
    from _blake2 import blake2b
except ImportError:
    from hashlib import blake2b

ALPHABET = "abcdefghijklmnopqrstuvwxyz234567"
LENGTH = 12


def short_id(key: str) -> str:
    """Return 12 base32 characters of the key's 8-byte BLAKE2b. Stored ids depend on this."""
    number = int.from_bytes(blake2b(key.encode(errors="replace"), digest_size=8).digest())
    return "".join(ALPHABET[number >> (59 - 5 * place) & 31] for place in range(LENGTH))
