"""Read HEAD from git's reftable storage, where the file of that name only says `.invalid`."""

import os

from memlite_hooks.base.files import read_start

# HEAD sorts before `refs/`, so it is at the start of a table's first block.
FIRST_BYTES = 4_096
SYMBOLIC = 3


def head(git: str) -> str:
    """Name the reference that HEAD points to. Empty if it is detached, or cannot be read."""
    folder = os.path.join(git, "reftable")
    for name in reversed(read_start(os.path.join(folder, "tables.list")).split()):
        try:
            with open(os.path.join(folder, name), "rb") as file:
                target = _head_in(file.read(FIRST_BYTES))
        except (OSError, ValueError, IndexError):
            break
        if target is not None:
            return target
    return ""


def _head_in(table: bytes) -> str | None:
    """Give HEAD's target, or None if this table leaves it as an older one has it."""
    header = 24 if table[4] == 1 else 28
    hash_bytes = 32 if table[24:header] == b"s256" else 20
    if table[header : header + 1] != b"r":
        return None
    end = int.from_bytes(table[header + 1 : header + 4])
    end -= 2 + 3 * int.from_bytes(table[end - 2 : end]) if end <= len(table) else 0
    name, at = b"", header + 4
    while at < end and name < b"HEAD":
        shared, at = _number(table, at)
        sizes, at = _number(table, at)
        length, kind = divmod(sizes, 8)
        name = name[:shared] + table[at : at + length]
        _, at = _number(table, at + length)
        length, at = _number(table, at) if kind == SYMBOLIC else (kind * hash_bytes, at)
        if name == b"HEAD":
            return table[at : at + length].decode(errors="replace") if kind == SYMBOLIC else ""
        at += length
    return None


def _number(data: bytes, at: int) -> tuple[int, int]:
    """Read one of git's variable-length numbers. Returns it, and where the next field starts."""
    value = data[at] & 0x7F
    while data[at] & 0x80:
        at += 1
        value = (value + 1) << 7 | data[at] & 0x7F
    return value, at + 1
