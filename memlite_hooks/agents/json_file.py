"""One of an agent's JSON files, changed in place and otherwise left as it was written."""

import json
import re
from pathlib import Path
from typing import Any

from memlite_hooks.base import files
from memlite_hooks.base.errors import InputError, cause_of
from memlite_hooks.base.text.unicode import read_text_file


class JsonFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.existed = path.exists()
        self._text = self._read() if self.existed else ""
        self.content = self._parse()
        self._original = json.dumps(self.content)

    @property
    def changed(self) -> bool:
        return json.dumps(self.content) != self._original

    def save(self) -> None:
        """Write the file, keeping its indentation, line ends, byte order mark, mode and link."""
        target = self.path.resolve()
        raw = target.read_bytes() if self.existed else b""
        indent = re.search(r"(?m)^[ \t]+", self._text)
        text = json.dumps(self.content, indent=indent[0] if indent else 2, ensure_ascii=False)
        if self._text.endswith("\n") or not self._text:
            text += "\n"
        text = text.replace("\n", "\r\n") if b"\r" in raw else text
        encoding = "utf-8-sig" if raw.startswith(b"\xef\xbb\xbf") else "utf-8"
        mode = target.stat().st_mode & 0o777 if self.existed else 0o600
        data = text.encode(encoding, "backslashreplace")
        try:
            files.write_atomically(str(target), data, durable=True, mode=mode)
        except OSError as error:
            raise self.refusal(f"it cannot be written ({error.strerror})") from error

    def _read(self) -> str:
        try:
            return read_text_file(str(self.path))
        except (OSError, InputError) as error:
            raise self.refusal(cause_of(error)) from error

    def _parse(self) -> dict[str, Any]:
        try:
            content = json.loads(self._text) if self._text.strip() else {}
        except json.JSONDecodeError as error:
            place = f"line {error.lineno}, column {error.colno}"
            hint = "JSON allows no comments or trailing commas"
            raise self.refusal(f"{place}: {error.msg} ({hint})") from error
        except (RecursionError, ValueError) as error:
            raise self.refusal("it is nested too deeply, or holds too long a number") from error
        if not isinstance(content, dict):
            raise self.refusal("it must be a JSON object")
        return content

    def refusal(self, cause: str) -> InputError:
        return InputError(
            f"Cannot use {self.path}: {cause}. It was left as it is. Correct it, and try again."
        )
