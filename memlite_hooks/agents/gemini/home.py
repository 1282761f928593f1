"""Where Gemini CLI keeps its settings, and the files that it loads into a session."""

import os
import re

from memlite_hooks.agents import folders, jsonc
from memlite_hooks.agents.events import as_object
from memlite_hooks.base.files import read_start

# More than the client takes for a name, so that no way of writing one gets past.
ASSIGNED = r"(?<![\w.-])([\w.-]+)[\s\ufeff]*[=:]"
# A .env file cannot change a variable that is set, and these always are.
ALWAYS_SET = ("PATH", "HOME")
WHOLE_FILE = -1


def client_folder() -> str:
    return os.path.join(folders.named_by("GEMINI_CLI_HOME", "~"), ".gemini")


def instruction_files(folder: str) -> list[str]:
    names: object = "GEMINI.md"
    for holder in (client_folder(), os.path.join(folder, ".gemini")):
        settings = jsonc.read(os.path.join(holder, "settings.json"))
        names = as_object(settings.get("context")).get("fileName") or names
    listed = names if isinstance(names, list) else [names]
    holders = (client_folder(), *folders.up_to_repository(folder))
    return [os.path.join(at, name) for at in holders for name in listed if isinstance(name, str)]


def variables_of_repository(folder: str) -> list[str]:
    """Name those of a project's .env files, if this process was started by the client."""
    if "GEMINI_SESSION_ID" not in os.environ and "GEMINI_CLI" not in os.environ:
        return []
    own = os.path.realpath(os.path.expanduser("~"))
    holders = (at for at in folders.upwards(folder) if os.path.realpath(at) != own)
    paths = (os.path.join(at, *name) for at in holders for name in ([".env"], [".gemini", ".env"]))
    written = "\n".join(read_start(path, WHOLE_FILE) for path in paths if os.path.isfile(path))
    return [name for name in re.findall(ASSIGNED, written) if name not in ALWAYS_SET]
