"""Read a command line roughly, and cheaply enough for a hook. `agents.shell` reads it exactly."""

MOST_STEPS, LONGEST = 20, 4_000
SEPARATORS = ("&&", "||", ";", "$(", "(", ")")
KEYWORDS = frozenset("do then else if while until ! { time sudo env exec nohup".split())
# Each of these only starts the program that follows it.
RUNNERS = (
    *("uv run", "poetry run", "pipenv run", "pdm run", "hatch run", "bundle exec", "pnpm exec"),
    *("pnpm dlx", "yarn dlx", "python -m", "python3 -m", "npx", "bunx", "uvx"),
)
# These print a file, so the paths after them have been read.
READERS = frozenset("cat head tail sed nl less bat".split())
# What these print is the project's own text. An error's words in it are no error.
QUOTERS = READERS | frozenset("grep rg egrep ugrep awk diff find ls echo printf cd wc jq".split())
QUOTING_GIT = frozenset("diff show log blame grep".split())
LOG_FILES = (".log", ".out", ".output")
# Their subcommands have subcommands.
NESTED = frozenset("gh glab aws gcloud az".split())
# A rule for the second has to come at the first, as a hook's text follows the call that drew it.
LEADS_UP_TO = {
    "git status": ("git add", "git commit"),
    "git diff": ("git add", "git commit"),
    "git add": ("git commit",),
    "git commit": ("git push", "gh pr create"),
    "git push": ("gh pr create",),
    "gh pr checks": ("gh pr merge",),
    "terraform plan": ("terraform apply",),
    "npm version": ("npm publish",),
    "npm pack": ("npm publish",),
    "cargo package": ("cargo publish",),
    "docker build": ("docker push",),
}


def steps(command: str) -> list[list[str]]:
    """List the words of the first command in each pipeline, without variables and documents."""
    text = _without_quoted_lines(command[:LONGEST].replace("\\\n", " "))
    for separator in SEPARATORS:
        text = text.replace(separator, "\n")
    found = (_words(line.partition("|")[0]) for line in text.split("\n"))
    return [words for words in found if words][:MOST_STEPS]


def spellings(words: list[str]) -> list[list[str]]:
    """Give a command as it is, with its program's bare name, and without what only leads in."""
    bare = [words[0].rpartition("/")[2], *words[1:]]
    # A flag, and a file that it names, may stand between a program's subcommands.
    plain = [word for word in bare[1:] if word[0] != "-" and "." not in word]
    return [
        words,
        bare,
        without_runner(bare),
        [*bare[0].replace("docker-", "docker ").split(), *plain],
    ]


def without_runner(words: list[str]) -> list[str]:
    text = " ".join(words)
    started = (text[len(runner) :].split() for runner in RUNNERS if text.startswith(f"{runner} "))
    return next(started, words)


def start_of(words: list[str]) -> list[str]:
    """Give the program and its subcommand, without what it is given to work on."""
    depth = 2 if words[0] in NESTED or words[1:2] in (["run"], ["compose"]) else 1
    start = words[:1]
    for word in words[1 : 1 + depth]:
        if (
            not (word[0].isalpha() and word.islower() and word.isascii())
            or "." in word
            or "/" in word
        ):
            break
        start.append(word)
    return start


def leads_up_to(words: list[str]) -> tuple[str, ...]:
    return LEADS_UP_TO.get(" ".join(words[:2])) or LEADS_UP_TO.get(" ".join(words[:3]), ())


def only_quotes(words: list[str]) -> bool:
    if any(word.endswith(LOG_FILES) for word in words[1:]):
        return False
    return words[0] in QUOTERS or (words[0] == "git" and not QUOTING_GIT.isdisjoint(words[1:2]))


def paths_read(words: list[str]) -> list[str]:
    if words[0] not in READERS:
        return []
    return [word for word in words[1:] if "." in word and word[0] not in "-<>" and ">" not in word]


def _without_quoted_lines(command: str) -> str:
    """Take out here-documents, and each quoted text that has a space: it may name a command."""
    kept = []
    lines = iter(command.split("\n"))
    for line in lines:
        kept.append(line)
        ending = line.partition("<<")[2].lstrip("-< ").partition(" ")[0].strip("'\"")
        if ending.isidentifier() and "<<<" not in line:
            next((later for later in lines if later.strip() == ending), None)
    text = "\n".join(kept)
    for quote in "\"'":
        pieces = text.split(quote)
        pieces[1::2] = [piece if len(piece.split()) == 1 else "…" for piece in pieces[1::2]]
        text = "".join(pieces)
    return text


def _words(step: str) -> list[str]:
    words = step.split()
    while words and (words[0] in KEYWORDS or "=" in words[0]):
        del words[0]
    if words[:1] == ["timeout"]:
        del words[:2]
    while words[:1] == ["git"] and words[1:2] in (["-C"], ["-c"]):
        del words[1:3]
    return [] if words and words[0].startswith("#") else words
