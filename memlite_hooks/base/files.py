"""Private files, written whole or not at all, and locks that end with their process."""

import json
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# A JSON object. `Any` is quoted because a hook does not import typing.
Fields = dict[str, "Any"]
TEMPORARY_SUFFIX = ".tmp"


def make_private_folder(path: str) -> None:
    # makedirs would give the mode to the last folder only.
    if not os.path.isdir(path):
        parent = os.path.dirname(path)
        if parent not in (path, "") and not os.path.exists(parent):
            make_private_folder(parent)
        os.makedirs(path, mode=0o700, exist_ok=True)


def open_private(path: str, flags: int) -> int:
    flags |= os.O_CREAT | getattr(os, "O_BINARY", 0)
    try:
        return os.open(path, flags, 0o600)
    except FileNotFoundError:
        make_private_folder(os.path.dirname(path))
        return os.open(path, flags, 0o600)


def create_new(path: str) -> bool:
    """Make an empty file. Of several processes that try, exactly one gets True."""
    try:
        os.close(open_private(path, os.O_WRONLY | os.O_EXCL))
    except FileExistsError:
        return False
    return True


def write_atomically(path: str, data: bytes, *, durable: bool = False, mode: int = 0o600) -> None:
    temporary = f"{path}.{os.getpid()}{TEMPORARY_SUFFIX}"
    try:
        with open(open_private(temporary, os.O_WRONLY | os.O_TRUNC), "wb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if mode != 0o600:
            os.chmod(temporary, mode)
        os.replace(temporary, path)
    except BaseException:
        remove(temporary)
        raise


def write_json(path: str, value: Fields, *, durable: bool = False) -> None:
    data = json.dumps(value, ensure_ascii=False).encode(errors="surrogatepass")
    write_atomically(path, data, durable=durable)


def read_json(path: str) -> Fields:
    """Read one of our own files. One that is missing or torn reads as empty."""
    try:
        with open(path, "rb") as file:
            value = json.loads(file.read())
    except (FileNotFoundError, NotADirectoryError, ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def list_files(folder: str, suffix: str = "") -> list[str]:
    try:
        names = os.listdir(folder)
    except (FileNotFoundError, NotADirectoryError):
        return []
    return [os.path.join(folder, name) for name in sorted(names) if name.endswith(suffix)]


def modified_at(path: str) -> float | None:
    try:
        return os.stat(path).st_mtime
    except OSError:
        return None


def remove(path: str) -> None:
    try:
        os.unlink(path)
    except (FileNotFoundError, NotADirectoryError):
        pass


def try_lock(path: str) -> int | None:
    """Take an OS lock without waiting. Closing the returned descriptor, or dying, frees it."""
    descriptor = open_private(path, os.O_RDWR)
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        os.close(descriptor)
        return None
    return descriptor


def read_start(path: str, size: int = 1_000_000) -> str:
    """Read the start of another program's text file. Empty if that cannot be done."""
    try:
        with open(path, "rb") as file:
            return file.read(size).decode(errors="replace").removeprefix("\ufeff")
    except (OSError, ValueError):
        return ""
