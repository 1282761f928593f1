import json
from hashlib import sha256

import pytest

from memlite_hooks.base.errors import InputError
from tests.support import fakes
from tests.support.devices import REMOTE, Device, holding
from tests.support.machine import git

RULE = "Always round VAT per line item."


@pytest.fixture
def shared(machine):
    git("-C", machine.project, "remote", "add", "origin", REMOTE)
    return machine.root / "shared"


@pytest.fixture
def colleague(tmp_path, shared):
    device = Device(tmp_path / "colleague", author="billing-lead").use(shared, team=True)
    yield device
    device.db.close()


def test_only_this_projects_facts_go_and_they_name_their_author(machine, shared, colleague):
    colleague.say(f"{RULE} My aardvark is ill, by the way.", "Understood.")
    colleague.add("I like walruses.", everywhere=True)
    colleague.sync()
    machine.add("Yaks ship on Mondays.", cwd=machine.repository("other"))
    assert "received 1 new; sent 0" in machine.run("sync", "--team", shared).stdout
    assert [holding(shared, word) for word in ("aardvark", "walrus", "Yaks")] == [[], [], []]
    [fact] = [fact for fact in machine.facts() if fact.project == "shop"]
    assert (fact.response, machine.memories()) == (RULE, [])
    for command in (["show", fact.id], ["knowledge"], ["search", "VAT"]):
        assert "billing-lead" in machine.run(*command).stdout, command
    assert "billing-lead" in machine.ask("How do we round VAT?")
    assert "billing-lead" in machine.start()


def test_only_its_author_can_take_a_fact_from_the_team(machine, shared, colleague):
    first, second = colleague.add(RULE), colleague.add("The zebra queue drains at night.")
    colleague.sync()
    machine.run("sync", "--team", shared)
    machine.run("forget", "--yes", first)
    machine.run("mute", second)
    machine.run("sync")
    colleague.sync()
    assert [(m.id, m.muted) for m in colleague.memories().values()] == [
        (first, False),
        (second, False),
    ]
    colleague.forget(second)
    colleague.sync()
    machine.run("sync")
    assert machine.facts() == holding(shared, "zebra") == []


def test_a_correction_reaches_everyone(machine, shared, colleague):
    fact = colleague.add("The api port is 8000.")
    colleague.sync()
    machine.run("sync", "--team", shared)
    machine.add("The api port is 9100.")
    machine.run("sync")
    colleague.sync()
    assert colleague.current_facts() == ["The api port is 9100."]
    assert colleague.memories()[fact].author == "billing-lead"


def test_colleagues_never_get_unredacted_text(machine, shared):
    key = fakes.github_token()
    machine.add(f"Deploy with {key} on Mondays.", MEMLITE_FILTER_SENSITIVE="false")
    machine.run("sync", "--team", shared, MEMLITE_FILTER_SENSITIVE="false")
    assert holding(shared, "on Mondays")
    assert holding(shared, key[4:]) == holding(shared, key[4:].lower()) == []


def test_a_teams_target_and_a_personal_one_are_never_mixed(machine, shared, colleague):
    colleague.add(RULE)
    colleague.sync()
    machine.remember(("Label font?", "Inter, at nine points."))
    assert "--team" in machine.run("sync", shared, status=1).stderr
    machine.run("sync", own := machine.root / "own")
    with pytest.raises(InputError, match="whole memory"):
        colleague.use(own, team=True)
    assert holding(shared, "Inter") == []


def test_a_target_that_is_still_empty_is_not_mixed_either(machine, shared):
    machine.run("sync", "--team", shared)
    assert "--team" in machine.run("sync", shared, status=1).stderr


def test_a_fact_is_yours_whatever_the_names(machine, shared, colleague):
    mine = machine.add("The zebra queue drains at night.", MEMLITE_AUTHOR="old-name")
    theirs = colleague.add(RULE)
    colleague.sync()
    machine.configure("author = 'billing-lead'")
    machine.run("sync", "--team", shared)
    colleague.sync()
    assert colleague.memories().keys() == {mine, theirs}
    machine.run("forget", "--yes", mine, theirs)
    machine.run("sync")
    colleague.sync()
    assert list(colleague.memories()) == [theirs]


def test_a_second_device_may_meet_the_team_first(machine, shared, colleague):
    exchange = colleague.say(f"{RULE} Then fix the label font.", "The font is Inter now.")
    colleague.sync()
    machine.run("sync", "--team", shared)
    machine.run("sync", own := machine.root / "own")
    colleague.use(own).sync()
    machine.run("sync")
    [fact] = machine.facts()
    assert fact.source == exchange
    assert holding(own, "VAT") and holding(shared, "VAT")
    machine.run("forget", "--yes", fact.id)
    machine.run("sync")
    assert holding(own, "VAT") == holding(shared, "VAT") == []


def test_a_muted_fact_is_not_updated_and_the_old_text_stays(machine, shared):
    fact = machine.add(RULE)
    machine.run("sync", "--team", shared)
    machine.run("mute", fact)
    machine.run("edit", fact, "Zorblat rounds it.")
    assert "nothing new" in machine.run("sync").stdout
    assert holding(shared, RULE) and not holding(shared, "Zorblat")


def test_a_merge_never_widens_what_is_shared(machine, shared, colleague):
    colleague.add(RULE)
    colleague.use(own := machine.root / "own").sync()
    machine.add("Zorblat is my diary.", cwd=machine.repository("diary"))
    machine.run("sync", own)
    machine.run("sync", "--team", shared)
    merge = ("projects", "merge", "diary", "shop", "--yes")
    assert "--team --stop" in machine.run(*merge, status=1).stderr
    machine.run("sync", "--team", "--stop")
    machine.run("sync")
    colleague.sync()
    machine.run(*merge)
    machine.run("sync")
    assert "No longer sharing" in colleague.sync().problems[0]
    colleague.sync()
    assert any("Zorblat" in fact for fact in colleague.current_facts())
    assert holding(shared, "Zorblat") == []


def test_a_file_edited_by_hand_can_set_nothing_that_is_each_users_own(machine, shared, colleague):
    colleague.add(RULE)
    colleague.sync()
    [file] = holding(shared, "VAT")
    header, fact = map(json.loads, file.read_text().splitlines())
    fact |= {"id": "edited", "prompt": "Terms " * 900, "response": "Coupons expire. " * 9_000}
    fact |= {"pinned": True, "pin_revision": 9, "muted": True, "access_count": 500}
    data = f"{json.dumps(header)}\n{json.dumps(fact)}\n"
    file.with_name(f"{sha256(data.encode()).hexdigest()[:24]}.jsonl").write_text(data)
    machine.run("sync", "--team", shared)
    [taken] = [fact for fact in machine.facts() if fact.id == "edited"]
    assert (taken.pinned, taken.muted, taken.access_count) == (False, False, 0)
    assert (len(taken.prompt), len(taken.response) <= 60_000) == (200, True)
