"""What is taken out on one device must not come back from another."""

import hashlib

import pytest

from memlite_hooks.base.project import identify
from memlite_hooks.memory.capture import stored_redaction
from memlite_hooks.memory.curation import forgetting
from memlite_hooks.memory.lifecycle import consolidation
from memlite_hooks.store import projects
from memlite_hooks.store.selection import Filter
from tests.support.devices import REMOTE, Device, holding
from tests.support.machine import ANSWER, QUESTION, git

RULES = "Never deploy on Fridays at Zorblat. Always tag releases for Quuxley. Why is the cart slow?"


@pytest.fixture
def target(tmp_path):
    return tmp_path / "target"


@pytest.fixture
def pair(tmp_path, target):
    devices = [Device(tmp_path / name).use(target) for name in ("laptop", "desk")]
    yield devices
    for device in devices:
        device.db.close()


def settle(pair):
    reports = [device.sync() for device in pair * 3]
    assert (reports[-1].sent, reports[-2].sent) == (0, 0)
    first, second = ({i: m.texts for i, m in device.memories().items()} for device in pair)
    assert first == second
    return first


def fact_with(device, word):
    return next(i for i, m in device.memories().items() if m.kind == "fact" and word in m.response)


def gone(tmp_path, word):
    return holding(tmp_path, word) == holding(tmp_path, word.lower()) == []


@pytest.mark.parametrize("meanwhile", ["edit", "forget"])
def test_a_forgotten_sentence_loses_to_no_later_change(pair, tmp_path, meanwhile):
    laptop, desk = pair
    exchange = laptop.say(RULES, "The cart query reads every order twice.")
    settle(pair)
    assert holding(tmp_path / "target", "Zorblat") and holding(desk.root, "Zorblat")
    laptop.forget(fact_with(laptop, "Zorblat"))
    if meanwhile == "edit":
        desk.edit(exchange, text="The cart query reads every order thrice.")
    else:
        desk.forget(fact_with(desk, "Quuxley"))
    assert ("thrice" in settle(pair)[exchange][2]) == (meanwhile == "edit")
    assert gone(tmp_path, "Zorblat")
    assert gone(tmp_path, "Quuxley") == (meanwhile == "forget")


def test_what_one_device_masks_is_masked_everywhere(pair, tmp_path):
    laptop, desk = pair
    exchange = laptop.say(f"{QUESTION} See ZEB-12345.", ANSWER)
    settle(pair)
    assert holding(tmp_path / "target", "ZEB-12345") and holding(desk.root, "ZEB-12345")
    desk.edit(exchange, text="It had no limit.")
    laptop.settings.redact_patterns = [r"ZEB-\d+"]
    stored_redaction.redact_stored(laptop.db, laptop.settings, dry_run=False)
    assert settle(pair)[exchange][2] == "It had no limit."
    assert gone(tmp_path, "ZEB-12345")


def test_retention_travels(pair, target):
    laptop, desk = pair
    exchange = laptop.say(QUESTION, f"{ANSWER}\n\nLet me look at zorblat once more.")
    settle(pair)
    assert holding(target, "once more")
    laptop.settings.retention_days = 30
    consolidation.run(laptop.db, laptop.settings, laptop.now() + 900 * 86_400_000)
    settle(pair)
    assert desk.memories()[exchange].card_only
    assert holding(target, "once more") == []
    assert projects.shelf_of(desk.memories()[fact_with(desk, "ledger")].slot) % 2 == 0


def test_an_excluded_project_stays_out_and_stays_in_the_target(pair, target):
    laptop, desk = pair
    desk.settings.exclude_paths = [str(laptop.root)]
    for text in ("Zorblat ships on Mondays.", "Zorblat labels use Inter."):
        laptop.add(text)
        laptop.sync()
        desk.sync()
    mistake = desk.add("Quuxley is global.", everywhere=True)
    desk.sync()
    desk.forget(mistake)
    desk.sync()
    assert desk.memories() == {}
    assert len(holding(target, "Zorblat")) == len(holding(target, "team/shop")) == 2


def test_a_forgotten_project_takes_its_name_along(pair, target):
    laptop, desk = pair
    laptop.say(QUESTION, ANSWER)
    settle(pair)
    assert holding(target, "shop")
    assert len(projects.scope(desk.db, None)) == 2
    plan = forgetting.plan(laptop.db, laptop.settings, Filter([1]))
    forgetting.carry_out(laptop.db, laptop.settings, plan, laptop.now())
    settle(pair)
    assert holding(target, "shop") == []
    assert projects.scope(desk.db, None) == [projects.GLOBAL]


@pytest.mark.parametrize("known_first", [False, True])
def test_a_repository_that_gains_a_remote_joins_its_clones(machine, pair, target, known_first):
    desk = pair[1]
    early = machine.add("Labels use Inter.")
    theirs = desk.add("Quuxes ship on Mondays.")
    if known_first:
        desk.sync()
    machine.run("sync", target)
    git("-C", machine.project, "remote", "add", "origin", REMOTE)
    late = machine.add("Badges are teal.") if known_first else None
    desk.sync()
    machine.run("sync")
    desk.sync()
    assert set(machine.search("")) == {early, theirs, late} - {None}
    number = projects.find(desk.db, identify(desk.project.root))
    assert {projects.project_of(memory.slot) for memory in desk.memories().values()} == {number}


def test_what_a_later_release_adds_is_kept(pair, target):
    laptop, desk = pair
    mistake, kept = laptop.add("Zorblat is a mistake."), laptop.add("Labels use Inter.")
    laptop.sync()
    [file] = holding(target, "Zorblat")
    data = file.read_bytes().replace(b'"kind"', b'"mood":1,"kind"') + b'{"type":"novelty"}\n'
    file.unlink()
    file.with_name(f"Copy of {hashlib.sha256(data).hexdigest()[:24]}.jsonl").write_bytes(data)
    desk.sync()
    desk.forget(mistake)
    desk.sync()
    assert list(desk.memories()) == [kept]
    assert holding(target, "novelty") == holding(target, "mood") != []
    assert holding(target, "Zorblat") == []
