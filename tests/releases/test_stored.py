"""All that release 0.1.0 wrote opens whole. Its fixtures never change."""

import hashlib
import json
import shutil
import subprocess
import sys

import pytest

from memlite_hooks.base.project import identify
from memlite_hooks.base.text.ids import short_id
from tests.support import releases
from tests.support.releases import FIRST

DIGEST = "9e0cd89d8eaff1ce28b6f513e4303e615b4eb1f7059ce4dd0f79e3ffb761cd07"
INVOICE = short_id("invoice")
# Each device keeps these for itself, or works them out again.
LOCAL = ("access_count", "injection_count", "last_accessed", "decay_rate")
# Made anew from the text by whoever takes a memory in.
CARD = ("exchange_core", "specific_context", "thematic_tags", "entities_extracted")


@pytest.fixture
def home(machine):
    releases.restore(machine)
    return machine


def exported(machine):
    return releases.records(machine.run("export", "--all-projects").stdout)


def assert_holds(found, wanted, but=()):
    """The same records, with every field that they had. A later release may add fields."""
    assert found.keys() == wanted.keys()
    for key, record in wanted.items():
        names = record.keys() - set(but)
        assert {n: found[key][n] for n in names} == {n: record[n] for n in names}, key


def memories(records):
    return {key: record for key, record in records.items() if key[0] == "memory"}


def test_the_fixtures_are_as_they_were_frozen():
    digest = hashlib.sha256()
    for name in sorted(p.relative_to(FIRST).as_posix() for p in FIRST.rglob("*") if p.is_file()):
        digest.update(name.encode() + (FIRST / name).read_bytes())
    assert digest.hexdigest() == DIGEST


def test_the_fixtures_hold_every_kind_of_record():
    frozen = releases.frozen_records()
    stored = memories(frozen).values()
    marks = "pinned muted superseded_by replaced_by duplicate_of edited card_only from_team quotes"
    for mark in marks.split():
        assert any(memory[mark] for memory in stored), mark
    assert {memory["kind"] for memory in stored} == {"episode", "fact", "note"}
    assert {memory["project"] for memory in stored} == {"shop", "journal", "global"}
    assert ("deletion", short_id("forgotten")) in frozen


def test_the_store_has_every_record_and_field(home):
    assert_holds(exported(home), releases.frozen_records())
    assert home.index_agrees()
    assert home.search("缓存")[0] == short_id("chinese")
    assert [e["name"] for e in home.json("entities", "--json", "--type=customer")] == ["Globex"]


def test_the_first_hooks_after_an_upgrade_recall(home):
    with home.keep_workers_out():
        assert f"[{INVOICE}]" in home.ask("Why did the invoice export time out?")
        brief = home.start()
        home.wait_for_workers()
    for rule in ("use pnpm", "four spaces", "ISO 8601", "(by colleague) Rule: Never deploy"):
        assert rule in brief
    assert "with tabs" not in brief


def test_a_session_goes_on_with_what_it_holds(home):
    assert f"[{INVOICE}]" in home.json("why", "--json")["text"]
    assert INVOICE not in home.ask("Why did the invoice export time out?", session="live")


def test_what_was_waiting_is_stored_and_what_was_kept_out_stays_out(home):
    home.stop("Receipts are kept for ten years.", "waiting", "waiting-1")
    home.settle()
    home.run("import")
    frozen = releases.frozen_records()
    new = {m.prompt: m.response for m in home.memories() if ("memory", m.id) not in frozen}
    assert new == {
        "Where are the gift cards validated?": "Gift cards are validated in the checkout service.",
        "Which currency do payouts use?": "Payouts use euros.",
        "How long are receipts kept?": "Receipts are kept for ten years.",
    }
    now = exported(home)
    assert_holds({key: now[key] for key in memories(frozen)}, memories(frozen))
    for word in ("quokkafjord", "wombatgate", "narwhalteam", "ocelotfund", "123456"):
        assert home.files_holding(word) == []
    assert home.log() == ""


def with_a_commit_in_each_turn(transcript, **marks):
    call = {"type": "tool_use", "id": "c", "name": "Bash"}
    call["input"] = {"command": 'git commit -m "Appease the gnu"'}
    lines = []
    for record in map(json.loads, transcript.read_text("utf-8").splitlines()):
        is_prompt = record["type"] == "user" and isinstance(record["message"]["content"], str)
        lines.append(record | marks if is_prompt else record)
        if is_prompt:
            result = {"type": "tool_result", "tool_use_id": "c"}
            lines += [
                {"type": "assistant", "message": {"content": [call]}},
                {"type": "user", "message": {"content": [result]}},
            ]
    transcript.write_text("".join(f"{json.dumps(line)}\n" for line in lines))


def test_an_import_completes_its_turns_and_keeps_every_choice(home):
    shutil.rmtree(home.folder / "memories.spool")
    for transcript in home.claude.rglob("*.jsonl"):
        with_a_commit_in_each_turn(transcript)
    assert "Completed" in home.run("import").stdout
    assert "Completed" not in home.run("import").stdout
    frozen, now = memories(releases.frozen_records()), memories(exported(home))
    choices = "prompt response pinned muted edited card_only replaced_by project files".split()
    for key, old in frozen.items():
        assert [now[key][name] for name in choices] == [old[name] for name in choices], key
        is_completed = old["kind"] == "episode" and not (old["edited"] or old["card_only"])
        assert bool(now[key]["parts"]) == is_completed, key
    assert not {memory["prompt"] for key, memory in now.items() if key not in frozen} & {
        old["prompt"] for old in frozen.values()
    } - {""}
    for word in ("quokkafjord", "wombatgate", "narwhalteam", "ocelotfund", "123456"):
        assert home.files_holding(word) == []
    assert home.index_agrees()


def test_an_import_takes_back_the_rules_that_a_script_had_made(home):
    for transcript in home.claude.rglob("*.jsonl"):
        with_a_commit_in_each_turn(transcript, entrypoint="sdk-cli")
    home.run("import")
    brief = home.start()
    assert "pnpm" not in brief
    assert "four spaces" in brief


def test_a_pause_is_still_in_force(home):
    question, blog = "Why was the feed empty?", home.home / "blog"
    assert home.ask(question, cwd=blog) == ""
    assert "Resumed" in home.run("resume", cwd=blog).stdout
    assert "publication date" in home.ask(question, cwd=blog)


@pytest.mark.parametrize("name", ["export.jsonl", "export.json"])
def test_an_export_is_read_whole(machine, name):
    assert machine.run("import", FIRST / name).stderr == ""
    assert_holds(exported(machine), releases.frozen_records(), but=CARD)


def test_a_backup_is_read_whole(home):
    backup = home.store.rename(home.root / "backup.db")
    shutil.rmtree(home.folder)
    assert home.run("import", backup).stderr == ""
    assert_holds(exported(home), releases.frozen_records(), but=CARD)


def test_a_new_device_receives_all_of_a_sync_target(machine):
    target = shutil.copytree(FIRST / "home" / "target", machine.root / "target")
    assert "sent 0" in machine.run("sync", target).stdout
    machine.run("consolidate")  # exchanges are folded and retired on each device
    wanted = {k: m for k, m in memories(releases.frozen_records()).items() if m["kind"] != "note"}
    assert_holds(memories(exported(machine)), wanted, but=LOCAL + CARD)
    assert ("deletion", short_id("forgotten")) in exported(machine)


def test_the_device_that_wrote_the_targets_has_nothing_to_send_again(home):
    shutil.rmtree(home.folder / "memories.spool")
    assert home.run("sync").stdout.count("nothing new") == 2
    assert_holds(exported(home), releases.frozen_records())


def test_a_colleague_receives_all_of_a_team_folder(machine):
    team = shutil.copytree(FIRST / "home" / "team", machine.root / "team")
    clone = machine.repository("clone", "https://example.org/fork/shop.git")
    machine.run("sync", "--team", team, cwd=clone)
    wanted = {
        (memory["id"], memory["author"], memory["response"])
        for memory in memories(releases.frozen_records()).values()
        if (memory["kind"], memory["project"]) == ("fact", "shop")
        and not (memory["superseded_by"] or memory["duplicate_of"])
    }
    assert len(wanted) == 9
    assert {(fact.id, fact.author, fact.response) for fact in machine.facts()} == wanted


def test_the_installed_hook_lines_run_and_can_be_uninstalled(home):
    python = home.home / ".local/share/memlite/bin/python"
    python.parent.mkdir(parents=True)
    python.write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
    python.chmod(0o700)
    settings = home.claude / "settings.json"
    printed = {}
    for event, groups in json.loads(settings.read_text())["hooks"].items():
        fields = {"prompt": "Why did the invoice export time out?", "source": "startup"}
        payload = home.payload(event, event, **fields)
        command = ["sh", "-c", groups[-1]["hooks"][0]["command"]]
        printed[event] = subprocess.check_output(command, input=payload, text=True)
        home.settle()
    assert len(printed) == 6
    assert INVOICE in printed["UserPromptSubmit"]
    assert "pnpm" in printed["SessionStart"]
    assert home.log() == ""

    home.run("uninstall", "--yes")
    own_hook = {"hooks": [{"type": "command", "command": "notify-send done"}]}
    assert json.loads(settings.read_text()) == {"model": "opus", "hooks": {"Stop": [own_hook]}}
    assert not (home.claude / ".claude.json").exists()


ORIGINS = {
    "Use Memcached for the session cache.": "rule",
    "Always indent with four spaces.": "rule",
    "Invoices are rounded per line.": "user",
    "Never deploy on a Friday.": "user",
    "The tax tables are loaded once, at start-up.": "model",
}


def test_old_facts_get_the_same_origin_by_migration_and_by_import(home):
    elsewhere = {"MEMLITE_DB_PATH": home.root / "other.db"}
    home.run("import", FIRST / "export.jsonl", **elsewhere)
    imported = home.json("export", "--format=json", "--all-projects", **elsewhere)["memories"]
    home.run("stats")
    migrated = dict(home.sql("select response, origin from memories"))
    assert migrated == {memory["response"]: memory["origin"] for memory in imported}
    assert {text: migrated[text] for text in ORIGINS} == ORIGINS


@pytest.mark.parametrize("size", [100, 4096])
def test_an_old_store_that_is_damaged_is_salvaged_whole(home, size):
    shutil.rmtree(home.folder / "memories.spool")
    home.store.write_bytes(b"x" * size + home.store.read_bytes()[size:])
    home.run("doctor", "--fix", status=1)  # its interpreter is not on this machine
    assert_holds(exported(home), releases.frozen_records())


def test_forgetting_reaches_the_backup_that_the_upgrade_made(home):
    home.run("stats")
    assert "memories.db.backup-format-1" in home.files_holding("audit trail")
    home.run("forget", "--yes", short_id("masked"))
    assert home.files_holding("audit trail") == []


def test_a_project_without_git_is_known_before_the_store_is_migrated(home):
    (inside := home.root / "plain" / "sub").mkdir(parents=True)
    alias = identify(str(inside.parent)).aliases[0]
    home.sql("insert into project_aliases values (?, 1, ?, 0)", short_id(alias), alias)
    assert "Paused in plain" in home.run("pause", cwd=inside).stdout


def test_a_worker_of_that_release_can_read_todays_events(machine):
    with machine.keep_workers_out():
        machine.turn()
        machine.wait_for_workers()
    [ours] = (json.loads(p.read_text()) for p in (machine.folder / "memories.spool").iterdir())
    theirs = json.loads(min((FIRST / "home/memlite/memories.spool").iterdir()).read_text())
    assert {n: type(ours[n]) for n in theirs} == {n: type(value) for n, value in theirs.items()}
    assert ours["event"] == theirs["event"]
