"""Whichever door a text comes through, the one pipeline masks it."""

import pytest

from memlite_hooks.base.records import MemoryRecord
from memlite_hooks.base.text import words
from memlite_hooks.memory.ingest import Pipeline
from memlite_hooks.privacy import masks
from tests.support import fakes
from tests.support.devices import Device
from tests.support.machine import ANSWER, QUESTION

TOKEN = fakes.github_token()
FIELDS = {
    **dict.fromkeys(("in_reply_to", "prompt", "response", "branch"), f"see {TOKEN}"),
    **dict.fromkeys(("exchange_core", "specific_context"), f"see {TOKEN}"),
    **{name: [TOKEN] for name in ("files", "thematic_tags", "entities_extracted")},
}


@pytest.mark.parametrize("as_given", [False, True])
@pytest.mark.parametrize("card_only", [False, True])
@pytest.mark.parametrize("kind", ["episode", "fact", "note"])
def test_no_field_of_any_kind_of_memory_keeps_a_secret(tmp_path, kind, card_only, as_given):
    device = Device(tmp_path / "desk")
    place = {"id": "a", "timestamp": 1, "session_id": "s", "project": ""}
    memory = MemoryRecord(kind=kind, card_only=card_only, **place, **FIELDS)
    draft = Pipeline(device.db, device.settings).prepare(memory, as_given=as_given)
    device.db.close()
    assert TOKEN.lower() not in repr(draft).lower()
    assert draft.memory.response == "see [REDACTED:token]"
    assert draft.memory.rules_version == masks.RULES_VERSION


def test_a_secret_in_the_text_leaves_the_file_names_too(machine):
    secret = fakes.password()
    machine.remember((f"{QUESTION} DB_PASSWORD={secret}", ANSWER), files=[f"dump/{secret}.sql"])
    assert [memory.files for memory in machine.memories()] == [["dump/[REDACTED:password].sql"]]


def test_a_note_is_masked_once_so_that_a_forgotten_line_is_known_again(machine):
    machine.configure("redact_patterns = ['code (\\d+)$']")
    sections = (
        "# Guard\nThe night guard signs visitors in with code 77123\n# Keys\nAsk at the desk.\n"
    )
    (machine.project / "MEMORY.md").write_text(sections)
    machine.run("notes", "sync")
    guard, keys = machine.memories("note")
    machine.run("forget", "--yes", guard.id)
    machine.run("notes", "sync")
    assert [note.response for note in machine.memories("note")] == [keys.response]


@pytest.mark.parametrize(("ahead", "rebuilds"), [(-1, True), (1, False)])
def test_only_an_earlier_releases_index_is_rebuilt(machine, ahead, rebuilds):
    machine.add("Always use pnpm.")
    made_by = str(words.TOKENIZER_VERSION + ahead)
    machine.sql("update meta set value = ? where key = 'tokenizer'", made_by)
    machine.turn()
    assert len(machine.memories()) == 1
    assert (
        machine.sql("select value from meta where key = 'tokenizer'") != [(made_by,)]
    ) == rebuilds
