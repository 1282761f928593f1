"""What an adapter does unless its agent is different. `adapter.Agent` explains each name."""

from __future__ import annotations

import json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from memlite_hooks.agents.adapter import Completion, Loss
    from memlite_hooks.agents.events import Event
    from memlite_hooks.base.records import EventKind


class Adapter:
    events: Mapping[str, EventKind]
    injection_units = 9_000
    plan_opening = ""
    follows_imports = False
    briefs_with_prompt = False
    drops_context_silently = False
    writes_before_hooks = True

    def reply(self, event: Event, context: str, message: str) -> str:
        fields: dict[str, object] = {"systemMessage": message} if message else {}
        if context:
            name = next(name for name, kind in self.events.items() if kind == event.kind)
            fields["hookSpecificOutput"] = {"hookEventName": name, "additionalContext": context}
        return json.dumps(fields)

    def launch_folder(self) -> str:
        return ""

    def variables_of_repository(self, folder: str) -> list[str]:
        return []

    def lacks_new_hooks(self, folder: str) -> bool:
        return False

    def inherited(self, event: Event) -> set[str] | None:
        return set()

    def lost_since(self, event: Event, mark: int) -> tuple[Loss, int]:
        return "nothing", 0

    @property
    def completion(self) -> Completion | None:
        return None
