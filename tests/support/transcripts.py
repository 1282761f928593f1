"""Write transcripts record by record, as the client does."""

import json
import uuid
from datetime import UTC, datetime


class Transcript:
    def __init__(self, path, session, cwd):
        path.parent.mkdir(parents=True, exist_ok=True)
        self.path, self.session, self.cwd = path, session, cwd

    def add(self, kind, content=None, at=None, message=None, **fields):
        record = {
            "type": kind,
            "uuid": str(uuid.uuid4()),
            "sessionId": self.session,
            "cwd": str(self.cwd),
            "gitBranch": "main",
            "timestamp": (at or datetime.now(UTC)).isoformat(),
            "message": {"role": kind, "content": content, **(message or {})},
        }
        with self.path.open("a") as file:
            file.write(json.dumps(record | fields) + "\n")
        return self

    def prompt(self, text, turn=None, **fields):
        return self.add("user", text, promptId=turn or str(uuid.uuid4()), **fields)

    def say(self, text, stop_reason="end_turn"):
        return self.add(
            "assistant", [{"type": "text", "text": text}], message={"stop_reason": stop_reason}
        )

    def tool(self, name, failed=False, **arguments):
        call = str(uuid.uuid4())
        self.add("assistant", [{"type": "tool_use", "id": call, "name": name, "input": arguments}])
        return self.add("user", [{"type": "tool_result", "tool_use_id": call, "is_error": failed}])

    def turn(self, prompt, answer, turn=None, **fields):
        return self.prompt(prompt, turn, **fields).say(answer)

    def interrupt(self):
        return self.add("user", [{"type": "text", "text": "[Request interrupted by user]"}])
