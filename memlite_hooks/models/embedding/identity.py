"""Where a model lies, and whether it has changed, without loading it."""

import hashlib
from functools import cache
from pathlib import Path

BUNDLED = Path(__file__).parent / "bundled"


def folder_or_hub_name(name: str) -> Path:
    return Path(name) if name else BUNDLED


@cache
def version_of(name: str) -> str:
    """Digest both ends of the weights. Empty for a hub name, which is fetched only once."""
    digest = hashlib.blake2b(digest_size=8)
    paths = sorted(folder_or_hub_name(name).glob("*.safetensors"))
    for path in paths:
        with path.open("rb") as file:
            digest.update(file.read(2**16))
            file.seek(max(0, path.stat().st_size - 2**16))
            digest.update(file.read())
    return digest.hexdigest() if paths else ""
