"""Write pages into a folder that the user named, and never over a file that is not ours."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from memlite_hooks.base import files
from memlite_hooks.base.errors import InputError
from memlite_hooks.base.text.unicode import decode_leniently

MARK = "<!-- Written by memlite, which replaces this file. Remove this line to keep your edits. -->"
EXPORT_MARK = "<!-- Exported by memlite, for reading. -->"


def write(folder: Path, pages: Mapping[str, str], emptied: Iterable[str] = ()) -> list[Path]:
    """Write the pages, and remove our older files for the pages that are now `emptied`."""
    paths = {folder / f"{name}.md": text for name, text in pages.items()}
    if foreign := [str(path) for path in paths if path.exists() and not _is_ours(path)]:
        raise InputError(
            f"Nothing was written, as memlite did not write {', '.join(foreign[:5])}. "
            "Move that away, or give --out another folder."
        )
    try:
        for path, text in paths.items():
            files.write_atomically(str(path), f"{MARK}\n\n{text}".encode())
        for path in (folder / f"{name}.md" for name in emptied):
            if path.exists() and _is_ours(path):
                path.unlink()
    except OSError as error:
        raise InputError(
            f"Cannot write to {folder}: {error.strerror}. Give --out another folder."
        ) from None
    return list(paths)


def _is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return decode_leniently(file.read(4 * len(MARK))).startswith(MARK)
