"""One of an agent's JSON files, changed in place and otherwise left as it was written."""

import json
from pathlib import Path
from typing import Any

from memlite_hooks.agents import jsonc
from memlite_hooks.agents.settings import json_edits
from memlite_hooks.agents.settings.text_file import TextFile


class JsonFile(TextFile):
    """What its agent would not read is refused, so a subclass says what that one allows."""

    allows_comments = False
    allows_trailing_commas = False

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.content = self._parse()
        self._original = json.dumps(self.content)

    @property
    def changed(self) -> bool:
        return json.dumps(self.content) != self._original

    def written(self) -> str:
        return json_edits.updated(self.text, self.content)

    def _parse(self) -> dict[str, Any]:
        text = jsonc.without_comments(self.text) if self.allows_comments else self.text
        text = jsonc.without_trailing_commas(text) if self.allows_trailing_commas else text
        try:
            content = json.loads(text) if text.strip() else {}
        except json.JSONDecodeError as error:
            place = f"line {error.lineno}, column {error.colno}"
            hint = " (JSON allows no comments or trailing commas)"
            if self.allows_comments:
                hint = "" if self.allows_trailing_commas else " (it may have no trailing commas)"
            raise self.refusal(f"{place}: {error.msg}{hint}") from error
        except (RecursionError, ValueError) as error:
            raise self.refusal("it is nested too deeply, or holds too long a number") from error
        if not isinstance(content, dict):
            raise self.refusal("it must be a JSON object")
        return content
