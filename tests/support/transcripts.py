"""Write transcripts record by record, as the client does."""

import json
import uuid
from datetime import UTC, datetime


class Transcript:
    def __init__(self, path, session, cwd):
        path.parent.mkdir(parents=True, exist_ok=True)
        self.path, self.session, self.cwd = path, session, cwd
        self.branch = "main"
        self.parent = None
        # The parent of each prompt that still stands.
        self._forks = []

    def add(self, kind, content=None, at=None, message=None, **fields):
        record = {
            "type": kind,
            "uuid": str(uuid.uuid4()),
            "parentUuid": self.parent,
            "sessionId": self.session,
            "cwd": str(self.cwd),
            "gitBranch": self.branch,
            "timestamp": (at or datetime.now(UTC)).isoformat(),
            "message": {"role": kind, "content": content, **(message or {})},
        }
        self.branch, self.parent = fields.get("gitBranch", self.branch), record["uuid"]
        with self.path.open("a") as file:
            file.write(json.dumps(record | fields) + "\n")
        return self

    def prompt(self, text, turn=None, **fields):
        self._forks.append(self.parent)
        return self.add("user", text, promptId=turn or str(uuid.uuid4()), **fields)

    def say(self, text, stop_reason="end_turn"):
        return self.add(
            "assistant", [{"type": "text", "text": text}], message={"stop_reason": stop_reason}
        )

    def tool(self, name, failed=False, result="", details=None, **arguments):
        call = str(uuid.uuid4())
        self.add("assistant", [{"type": "tool_use", "id": call, "name": name, "input": arguments}])
        block = {"type": "tool_result", "tool_use_id": call, "is_error": failed, "content": result}
        return self.add("user", [block], toolUseResult=details)

    def edit(self, path):
        return self.tool("Edit", file_path=str(self.cwd / path))

    def bash(self, command, output="", failed=False):
        return self.tool("Bash", failed, "Exit code 1\n" * failed + output, command=command)

    def refuse(self, command, feedback):
        told = f"The user doesn't want to proceed with this tool use. the user said:\n{feedback}"
        return self.tool("Bash", True, told, command=command)

    def dialog(self, question, options, answer):
        asked = {"question": question, "options": [{"label": label} for label in options]}
        details = {"answers": {question: answer}}
        return self.tool("AskUserQuestion", details=details, questions=[asked])

    def rewind(self, turns=1):
        self.parent = self._forks[-turns]
        del self._forks[-turns:]
        return self

    def turn(self, prompt, answer, turn=None, **fields):
        return self.prompt(prompt, turn, **fields).say(answer)

    def interrupt(self):
        return self.add("user", [{"type": "text", "text": "[Request interrupted by user]"}])
