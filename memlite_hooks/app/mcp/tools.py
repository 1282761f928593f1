"""What a tool is: its arguments, its lean description, and errors that say what to pass."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from mcp import types
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from memlite_hooks.app.access import Access
from memlite_hooks.base.errors import InputError
from memlite_hooks.base.text.sizes import count_tokens, shorten
from memlite_hooks.base.text.unicode import clean

USER = "userId"
# Claude Code shows only the start of a result over 50,000 characters, and Codex cuts at 40,000.
MOST_TOKENS = 9_900
# What a tool fills with text, which leaves room for what it says around that.
REPLY_TOKENS = 9_000
CUT_SHORT = "\n[Cut short. Ask for fewer, or for the next with offset.]"
# Every tool description is paid for in every request, so limits are left to the error messages.
SCHEMA_KEYS = ("type", "enum", "items", "description")
Effect = Literal["reads", "adds", "destroys"]
Run = Callable[[Access, Any], "Reply"]
Ids = Annotated[
    list[str],
    BeforeValidator(lambda ids: ids.replace(",", " ").split() if isinstance(ids, str) else ids),
]


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)

    response_format: Literal["markdown", "json"] = "markdown"


@dataclass
class Reply:
    markdown: str
    data: Mapping[str, Any]


@dataclass
class Tool:
    """One tool that a client can list and call. `effect` is what it does to the memory."""

    name: str
    description: str
    arguments: type[Arguments]
    run: Run
    effect: Effect

    def listed(self, *, with_user: bool) -> types.Tool:
        schema = self.arguments.model_json_schema()
        properties = {name: _lean(field) for name, field in schema["properties"].items()}
        form = properties.pop("response_format")
        properties["response_format"] = {key: form[key] for key in ("type", "enum")}
        if with_user:
            properties[USER] = {"type": "string", "default": "default"}
        required = {"required": schema["required"]} if "required" in schema else {}
        hints = types.ToolAnnotations(read_only_hint=self.effect == "reads")
        if self.effect != "reads":
            hints.destructive_hint = self.effect == "destroys"
        return types.Tool(
            name=self.name,
            description=self.description,
            input_schema={"type": "object", "properties": properties, **required},
            annotations=hints,
        )

    def call(self, access: Access, given: Mapping[str, Any]) -> str:
        # Clients fill in null for what they leave out.
        present = {name: value for name, value in given.items() if value is not None}
        try:
            arguments = self.arguments.model_validate(present)
        except ValidationError as error:
            problems = {str(e["loc"][0])[:40]: e["msg"] for e in reversed(error.errors()[:9])}
            fields = self.arguments.model_fields
            names = ", ".join(field.alias or name for name, field in fields.items())
            listed = "; ".join(f"{name}: {problem}" for name, problem in problems.items())
            raise InputError(f"{listed}. {self.name} takes: {names}.") from None
        reply = self.run(access, arguments)
        is_json = arguments.response_format == "json"
        return clean(_fitting_json(reply.data) if is_json else _fitting_text(reply.markdown))


class Tools(list[Tool]):
    def add(
        self, arguments: type[Arguments], description: str, effect: Effect = "reads"
    ) -> Callable[[Run], Tool]:
        """Return a decorator that makes a function the tool of the same name, and lists it."""

        def decorate(run: Run) -> Tool:
            self.append(Tool(run.__name__, description, arguments, run, effect))
            return self[-1]

        return decorate


def compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _fitting_text(text: str) -> str:
    cut = shorten(text, MOST_TOKENS)
    if cut == text:
        return text
    whole_lines, _, rest = cut.rpartition("\n")
    return (whole_lines if len(rest) < len(whole_lines) else cut) + CUT_SHORT


def _fitting_json(data: Mapping[str, Any]) -> str:
    """Leave out the last results if need be, and say so."""
    fields = dict(data)
    while (size := count_tokens(compact(fields))) > MOST_TOKENS and fields.get("results", [])[1:]:
        results = fields["results"]
        kept = max(1, min(len(results) - 1, int(len(results) * MOST_TOKENS / size)))
        fields |= {"results": results[:kept], "has_more": True}
        if fields.get("next_offset"):
            fields["next_offset"] -= len(results) - kept
    return compact(fields)


def _lean(field: dict[str, Any]) -> dict[str, Any]:
    options = [option for option in field.get("anyOf", []) if option["type"] != "null"]
    merged = (options[0] if options else {}) | field
    lean = {key: merged[key] for key in SCHEMA_KEYS if key in merged}
    if len(options) > 1:
        lean["type"] = [option["type"] for option in options]
    if field.get("default"):
        lean["default"] = field["default"]
    return lean
