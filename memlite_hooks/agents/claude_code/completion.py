"""One completion from Claude Code, on the user's login, with no tool, hook or saved session."""

import json
import os
import shutil
from collections.abc import Mapping

from memlite_hooks.agents.adapter import Answer
from memlite_hooks.agents.claude_code.folders import client_folder
from memlite_hooks.agents.events import as_text

PROGRAM = "claude"
# --bare would also skip the login. --safe-mode loads no hook, MCP server or CLAUDE.md.
ARGUMENTS = (
    *("-p", "--safe-mode", "--tools", "", "--no-session-persistence"),
    *("--model", "haiku", "--effort", "low", "--output-format", "json"),
    *("--system-prompt", "You take notes on coding sessions, and print them as JSON Lines."),
)
# Hooks inherit these from their session. The client would bill them in place of the login.
KEYS = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")
OF_THE_SESSION = """
    CLAUDECODE CLAUDE_PID CLAUDE_PROJECT_DIR CLAUDE_ENV_FILE CLAUDE_CODE_SESSION_ID
    CLAUDE_CODE_ENTRYPOINT CLAUDE_CODE_SESSION_ATTENDED CLAUDE_CODE_SSE_PORT
""".split()


def command(program: str, environment: Mapping[str, str]) -> list[str] | None:
    # A session in an editor or an app may not have the shell's PATH.
    folders = [*os.get_exec_path(environment), os.path.expanduser("~/.local/bin")]
    folders.append(os.path.join(client_folder(), "local"))
    found = shutil.which(program, path=os.pathsep.join(filter(os.path.isabs, folders)))
    return [found, *ARGUMENTS] if found else None


def environment(inherited: Mapping[str, str], *, with_login: bool) -> dict[str, str]:
    dropped = [*OF_THE_SESSION, *(KEYS if with_login else ())]
    kept = {name: value for name, value in inherited.items() if name not in dropped}
    # Or an @path in a turn would send that file, even with no tools.
    return kept | {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"}


def read(output: str) -> Answer:
    try:
        printed = json.loads(output)
    except ValueError:
        return Answer(output)
    # With `verbose` in its settings, the client prints every message, and the result last.
    result = printed[-1] if isinstance(printed, list) and printed else printed
    if not isinstance(result, dict) or "result" not in result:
        return Answer(output, has_failed=isinstance(result, dict) and bool(result.get("is_error")))
    usage = result.get("usage")
    counts = usage.items() if isinstance(usage, dict) else ()
    tokens = sum(n for name, n in counts if name.endswith("_tokens") and isinstance(n, int))
    return Answer(as_text(result["result"]), tokens, bool(result.get("is_error")))
