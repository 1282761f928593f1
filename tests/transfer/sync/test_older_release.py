"""A device on release 0.1.0 drops the fields that it does not know, and passes the rest on."""

import itertools

import pytest

from memlite_hooks.base.records import DETAILS
from memlite_hooks.store.selection import Filter
from memlite_hooks.transfer import merging, portable
from memlite_hooks.transfer.portable import PortableMemory
from tests.support.devices import Device
from tests.support.machine import ANSWER, QUESTION


@pytest.fixture
def original(machine):
    transcript = machine.transcript().prompt(QUESTION, entrypoint="sdk-cli")
    transcript.bash('git commit -m "Index the ledger"').say(ANSWER)
    machine.run("import")
    lines = machine.run("export").stdout.splitlines()
    [record] = [
        r for r in map(portable.RECORD.validate_json, lines) if getattr(r, "kind", "") == "episode"
    ]
    return record


def passed_on(record, **changes):
    return PortableMemory(**record.model_dump(exclude={*DETAILS, "reverted_by"}) | changes)


def merged(device, *records):
    merging.Merger(device.db, device.settings, device.now()).take(records)
    return next(r for r in portable.of_store(device.db, Filter()) if isinstance(r, PortableMemory))


def test_its_pin_costs_no_part_in_any_order(machine, original):
    pinned = passed_on(original, pinned=True, pin_revision=5)
    for number, records in enumerate(itertools.permutations([original, pinned])):
        memory = merged(Device(machine.root / f"device{number}"), *records)
        assert (memory.pinned, memory.sender, memory.parts) == (True, "script", original.parts)


def test_its_edit_costs_no_part_and_the_whole_goes_out_again(machine, original):
    edited = passed_on(original, response="An index did it.", edited=True, revision=5, device="old")
    whole = merged(Device(machine.root / "first"), original, edited)
    assert (whole.response, whole.parts) == ("An index did it.", original.parts)
    assert merged(Device(machine.root / "second"), edited, whole).parts == original.parts


def test_a_copy_that_only_had_its_wrapper_taken_off_costs_no_part(machine, original):
    wrapper = {"kind": "wrapper", "text": "You are working in Workbench."}
    stripped = passed_on(original, parts=[wrapper], revision=1, source_size=1, device="other")
    memory = merged(Device(machine.root / "first"), original, stripped)
    assert [part.kind for part in memory.parts] == ["commit", "wrapper"]


def test_an_import_restores_the_parts_of_a_turn_that_came_through_it(machine, original):
    machine.store.unlink()
    (machine.root / "old.jsonl").write_text(passed_on(original).model_dump_json())
    machine.run("import", machine.root / "old.jsonl")
    assert machine.memories()[0].parts == []
    machine.run("import")
    assert machine.memories()[0].parts == original.parts
