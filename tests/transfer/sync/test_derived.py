"""What no sync carries, as each device works it out."""

from contextlib import closing

from memlite_hooks.memory.lifecycle import consolidation
from tests.support.devices import Device


def test_an_exchange_whose_only_fact_was_replaced_is_superseded_on_each_device(tmp_path):
    first, second = (Device(tmp_path / name).use(tmp_path / "target") for name in "ab")
    with closing(first.db), closing(second.db):
        old = first.say("Always use npm.", "Understood.")
        first.say("Always use pnpm instead of npm.", "Understood.")
        consolidation.run(first.db, first.settings, first.now())
        first.sync()
        second.sync()
        successors = {device.memories()[old].superseded_by for device in (first, second)}
    assert len(successors) == 1
    assert successors != {None}
