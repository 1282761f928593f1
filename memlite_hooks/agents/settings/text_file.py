"""One of an agent's files, saved with the line ends, byte order mark, mode and link that it had."""

from pathlib import Path

from memlite_hooks.base import files
from memlite_hooks.base.errors import InputError, cause_of
from memlite_hooks.base.text.unicode import read_text_file


class TextFile:
    """A subclass parses `text`, and gives it back with its changes from `written`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.existed = path.exists()
        try:
            self.text = read_text_file(str(path)) if self.existed else ""
        except (OSError, InputError) as error:
            raise self.refusal(cause_of(error)) from error

    def written(self) -> str:
        raise NotImplementedError

    @property
    def changed(self) -> bool:
        return self.written() != self.text

    def save(self) -> None:
        raw = self.path.read_bytes() if self.existed else b""
        text = self.written().replace("\n", "\r\n") if b"\r" in raw else self.written()
        encoding = "utf-8-sig" if raw.startswith(b"\xef\xbb\xbf") else "utf-8"
        self.write(text.encode(encoding, "backslashreplace"))

    def write(self, data: bytes) -> None:
        target = self.path.resolve()
        mode = target.stat().st_mode & 0o777 if self.existed else 0o600
        try:
            files.write_atomically(str(target), data, durable=True, mode=mode)
        except OSError as error:
            raise self.refusal(f"it cannot be written ({error.strerror})") from error

    def refusal(self, cause: str) -> InputError:
        return InputError(
            f"Cannot use {self.path}: {cause}. It was left as it is. Correct it, and try again."
        )
