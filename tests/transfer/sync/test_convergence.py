"""Three devices, random work, and a transport that loses, delays and tears files."""

import contextlib
import itertools
import os
import random

import pytest

from memlite_hooks.store import connection, repair
from memlite_hooks.transfer.sync import segments
from tests.support.devices import Device, act_at_random, holding
from tests.support.machine import git

SHARED = "kind fact_type project timestamp prompt response in_reply_to pinned muted".split()
USUAL_SEEDS = 4
SEEDS = range(int(os.environ.get("SYNC_SEEDS", USUAL_SEEDS)))


class PowerCut(BaseException):
    pass


@contextlib.contextmanager
def cut_off_after(steps, cuts):
    """Stop at a commit, or before or after a file is written or removed, and note it in `cuts`."""
    left = [steps]

    def step():
        left[0] -= 1
        if left[0] < 0:
            cuts.append(steps)
            raise PowerCut

    def fragile(function):
        def call(*arguments):
            step()
            result = function(*arguments)
            step()
            return result

        return call

    enter = connection.Transaction.__enter__
    with pytest.MonkeyPatch.context() as patch, contextlib.suppress(PowerCut):
        patch.setattr(connection.Transaction, "__enter__", lambda self: step() or enter(self))
        for name in ("write", "remove"):
            patch.setattr(segments.Segments, name, fragile(getattr(segments.Segments, name)))
        yield


class Courier:
    """A file-sharing service: each device has a folder, which it mirrors to a hub when it can."""

    def __init__(self, folders):
        self.hub, self.seen = {}, {folder: set() for folder in folders}
        self.torn = 0

    def visit(self, folder, rng=None):
        """With `rng` some files arrive late or in part."""
        place, seen = folder / "memlite", self.seen[folder]
        place.mkdir(exist_ok=True)
        here = {path.name: path.read_bytes() for path in place.glob("*.jsonl")}
        for name in seen - here.keys():
            self.hub.pop(name, None)
        self.hub |= {name: here[name] for name in here.keys() - seen}
        for name in sorted(here.keys() | self.hub.keys()):
            luck, data = rng.random() if rng else 1, self.hub.get(name)
            if luck < 0.2 or data == here.get(name):
                continue
            if data is None:
                (place / name).unlink()
            else:
                self.torn += luck < 0.4
                (place / name).write_bytes(data[: len(data) // 2] if luck < 0.4 else data)
        self.seen[folder] = {path.name for path in place.glob("*.jsonl")}


def state(device):
    return {i: [getattr(m, field) for field in SHARED] for i, m in device.memories().items()}


def work(devices, rng, steps, transport):
    """Returns the words that were used, and the ids that some device saw and then lost."""
    words, seen, deleted, cuts = [], set(), set(), []
    for step in range(steps):
        device = rng.choice(devices)
        if rng.random() < 0.55:
            before = device.memories().keys()
            words.append(f"zorp{'abcdefghij'[step // 10]}{'abcdefghij'[step % 10]}x")
            act_at_random(device, rng, words[-1])
            seen |= device.memories().keys()
            deleted |= before - device.memories().keys()
            continue
        transport(device, rng)
        with cut_off_after(rng.choice([0, 1, 2, 3, 4, 6, 8, 99, 99, 99, 99, 99]), cuts):
            device.sync()
        transport(device, rng)
    for _ in range(4):
        for device in devices:
            transport(device, None)
            last = device.sync()
            transport(device, None)
    assert cuts
    assert (last.sent, last.problems) == (0, [])
    return words, seen, deleted


def assert_converged(devices, folder, words, seen, deleted):
    first, *others = devices
    for other in others:
        assert state(other) == state(first)
        assert other.current_facts() == first.current_facts()
    kept = first.memories()
    assert kept
    assert deleted or len(SEEDS) > USUAL_SEEDS  # one of very many seeds may delete nothing
    assert not deleted & kept.keys()
    # What else is missing must have been drawn from something deleted.
    lost = seen - deleted - kept.keys()
    reasons = dict(first.db.execute("select id, kind from tombstones"))
    assert all(reasons.get(memory_id) == "fact" for memory_id in lost)
    for word in words:
        is_kept = any(word in "".join(memory.texts) for memory in kept.values())
        assert bool(holding(folder, word)) == is_kept, word
    assert all(repair.index_agrees(device.db) for device in devices)


@pytest.fixture
def devices(tmp_path, monkeypatch):
    ids = random.Random(0)
    monkeypatch.setattr("secrets.token_hex", lambda size: ids.randbytes(size).hex())
    monkeypatch.setattr("tests.support.devices._clock", itertools.count(1_790_000_000_000, 1_000))
    skews = {"laptop": 0, "desk": 90_500, "server": -3_600_250}
    made = [Device(tmp_path / name, skew=skew) for name, skew in skews.items()]
    yield made
    for device in made:
        device.db.close()


@pytest.mark.parametrize("seed", SEEDS)
def test_through_folders_that_are_mirrored_badly(devices, seed, monkeypatch):
    monkeypatch.setattr("memlite_hooks.transfer.sync.rounds.MOST_SMALL_FILES", 6)
    folders = {device.use(device.root / "mirror"): device.root / "mirror" for device in devices}
    courier = Courier(folders.values())
    history = work(devices, random.Random(seed), 90, lambda d, rng: courier.visit(folders[d], rng))
    assert courier.torn
    assert_converged(devices, folders[devices[0]], *history)


def test_through_git(devices, tmp_path):
    git("init", "-q", "--bare", remote := tmp_path / "memories.git")
    history = work([d.use(remote) for d in devices], random.Random(1), 50, lambda *_: None)
    git("clone", "-q", remote, tmp_path / "clone")
    assert_converged(devices, tmp_path / "clone" / "memlite", *history)
