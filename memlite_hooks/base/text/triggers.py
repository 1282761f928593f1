"""The keys under which triggers are indexed, and those that an action is looked up by.

Hooks import this. The index holds these keys, so a change needs a new TOKENIZER_VERSION.
"""

from collections.abc import Iterable, Sequence

FILE, GLOB, COMMAND, ERROR = "f:", "g:", "c:", "e:"
MOST_WORDS, MOST_DEPTH = 10, 30


def keys(files: Iterable[str], commands: Iterable[str], errors: Iterable[str]) -> list[str]:
    return [
        *map(file_key, files),
        *(command_key(command.split()) for command in commands),
        *(ERROR + error.lower() for error in errors),
    ]


def file_key(path: str) -> str:
    path = path.replace("\\", "/").removeprefix("./").removesuffix("/**").strip("/")
    return (GLOB if "*" in path else FILE) + path


def command_key(words: Sequence[str]) -> str:
    return COMMAND + " ".join(words[:MOST_WORDS])


def of_path(path: str) -> tuple[list[str], list[str]]:
    """List the keys that name a file, whole or by its end, and those of the folders above it."""
    names = path.replace("\\", "/").strip("/").split("/")[-MOST_DEPTH:]
    endings = [FILE + "/".join(names[start:]) for start in range(len(names))]
    folders = [FILE + "/".join(names[:end]) for end in range(1, len(names))]
    return endings, folders


def of_command(words: Sequence[str]) -> list[str]:
    return [command_key(words[:end]) for end in range(1, min(len(words), MOST_WORDS) + 1)]
