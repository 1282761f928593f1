"""What a tool is: its arguments, its lean description, and errors that say what to pass."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from mcp import types
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from memlite_hooks.app.access import Access
from memlite_hooks.base.errors import InputError

USER = "userId"
# Claude Code refuses a result of more than 25,000 tokens.
REPLY_TOKENS = 18_000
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
        return compact(reply.data) if arguments.response_format == "json" else reply.markdown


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


def _lean(field: dict[str, Any]) -> dict[str, Any]:
    options = [option for option in field.get("anyOf", []) if option["type"] != "null"]
    merged = (options[0] if options else {}) | field
    lean = {key: merged[key] for key in SCHEMA_KEYS if key in merged}
    if len(options) > 1:
        lean["type"] = [option["type"] for option in options]
    if field.get("default"):
        lean["default"] = field["default"]
    return lean
