"""Several devices of one user, each with a store of its own, driven inside this process."""

import itertools
from pathlib import Path

from memlite_hooks.base.project import identify
from memlite_hooks.base.records import Exchange
from memlite_hooks.base.settings import Settings
from memlite_hooks.base.text.ids import short_id
from memlite_hooks.memory.capture.exchanges import Ingester
from memlite_hooks.memory.curation import editing, forgetting
from memlite_hooks.store import selection, targets
from memlite_hooks.transfer.sync import running
from tests.support.machine import git
from tests.support.stores import open_store

REMOTE = "https://example.org/team/shop.git"
ACTIONS = "say say decide decide add edit edit pin pin mute forget replace move restore".split()
_clock = itertools.count(1_790_000_000_000, 1_000)


class Device:
    def __init__(self, root: Path, remote=REMOTE, *, skew=0, author=""):
        """`skew` is how many milliseconds its clock is ahead."""
        self.root, self.skew = root, skew
        git("init", "-q", "-b", "main", root / "shop")
        git("-C", root / "shop", "remote", "add", "origin", remote)
        self.project = identify(str(root / "shop"))
        self.settings = Settings(db_path=str(root / "data" / "memories.db"), author=author)
        self.db = open_store(self.settings)

    def now(self):
        return next(_clock) + self.skew

    def say(self, prompt, response, turn=None):
        now = self.now()
        exchange = Exchange(
            id=short_id(turn or str(now)),
            session_id=self.root.name,
            timestamp=now,
            cwd=self.project.root,
            prompt=prompt,
            response=response,
            source_size=len(prompt) + len(response),
        )
        Ingester(self.db, self.settings).ingest([exchange])
        return exchange.id

    def add(self, text, *, everywhere=False, **options):
        project = None if everywhere else self.project
        return editing.add(self.db, self.settings, project, text, self.now(), **options).id

    def edit(self, memory_id, **changes):
        editing.edit(self.db, self.settings, memory_id, self.now(), **changes)

    def pin(self, memory_id, pinned=True):
        editing.pin(self.db, self.settings, [memory_id], pinned, self.now())

    def mute(self, memory_id, muted=True):
        editing.mute(self.db, [memory_id], muted, self.now())

    def forget(self, memory_id):
        forgetting.by_id(self.db, self.settings, [memory_id], self.now())

    def use(self, target, *, team=False):
        running.add(self.db, self.settings, str(target), self.project if team else None)
        return self

    def sync(self):
        """With each target. Returns the report of the first, which is its own if it has one."""
        reports = [
            running.run(self.db, self.settings, target, self.now(), may_ask=False)
            for target in targets.every(self.db)
        ]
        return reports[0]

    def memories(self):
        return {memory.id: memory for memory in selection.oldest_first(self.db, selection.Filter())}

    def current_facts(self):
        return sorted(
            memory.response
            for memory in self.memories().values()
            if memory.kind == "fact" and not (memory.superseded_by or memory.duplicate_of)
        )


def holding(folder, text):
    """The files under a folder that have this text."""
    found = (path for path in Path(folder).rglob("*") if path.is_file())
    return [path for path in found if text.encode() in path.read_bytes()]


def act_at_random(device, rng, word):
    """One thing that a user might do. `word` is new, and so marks the text that it is put in."""
    known = sorted(device.memories().values(), key=lambda memory: (memory.timestamp, memory.texts))
    action = rng.choice(ACTIONS)
    memory = rng.choice(known) if known else None
    if action == "say" or memory is None:
        rule = f"Always ask {word}y before a release. " * (rng.random() < 0.5)
        device.say(f"{rule}Why is {word} slow?", f"The root cause was that {word} had no index.")
    elif action == "decide":
        device.say(f"The {rng.choice(['api', 'admin'])} port is {rng.randrange(8000, 8003)}", "OK.")
    elif action == "add":
        device.add(f"The {word} queue drains at night.", everywhere=rng.random() < 0.3)
    elif action == "edit":
        device.edit(memory.id, text=f"The cache of {word} is warmed by hand.")
    elif action == "pin":
        device.pin(memory.id, not memory.pinned)
    elif action == "mute":
        device.mute(memory.id, not memory.muted)
    elif action == "replace":
        device.add(f"The {word} job is retired.", replaces=memory.id)
    elif action == "move" and memory.kind == "fact":
        device.edit(memory.id, move_to="global")
    elif action == "restore" and (old := [one for one in known if one.superseded_by]):
        device.edit(rng.choice(old).id, restore=True)
    else:
        device.forget(memory.id)
