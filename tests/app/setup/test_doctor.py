import json
from pathlib import Path

import pytest

from memlite_hooks.agents.claude_code import client_settings, installs
from memlite_hooks.agents.claude_code.client_settings import SettingsFile
from memlite_hooks.app.setup import doctor
from memlite_hooks.store.writable import PAGE_BYTES
from tests.support.machine import ANSWER, QUESTION


@pytest.fixture
def installed(machine):
    installs.install(SettingsFile(client_settings.user_file()))
    machine.remember((QUESTION, ANSWER))


def test_a_healthy_installation(machine, installed):
    report = machine.run("doctor").stdout
    assert "PROBLEM" not in report
    assert "Prompt hook" in report
    assert "Memories: 2." in report


def test_each_problem_ends_with_its_command(machine):
    report = machine.run("doctor", status=1, MEMLITE_ENABLED="maybe").stdout
    assert "Run: unset MEMLITE_ENABLED" in report
    assert "Not registered" in report
    assert report.count("PROBLEM") == report.count("Run: ") == 2


def test_a_doubled_and_dead_registration(machine, installed):
    local = client_settings.project_file(str(machine.project))
    local.parent.mkdir()
    local.write_text(
        json.dumps({"hooks": {"Stop": [{"hooks": [{"command": "/gone/memlite hook"}]}]}})
    )
    report = machine.run("doctor", status=1).stdout
    assert "Registered twice" in report
    assert "/gone/memlite, which no longer exists" in report


@pytest.mark.parametrize(
    "harm",
    [
        "insert into keywords (keywords) values ('delete-all')",
        "delete from model_tokens",
        "drop table keywords",
    ],
)
def test_fix_rebuilds_the_index_and_closes_permissions(machine, installed, harm):
    machine.sql(harm)
    machine.store.chmod(0o644)
    report = machine.run("doctor", status=1).stdout
    assert "PROBLEM store" in report
    assert "Other users can read" in report
    machine.run("doctor", "--fix")
    assert "ledger query" in machine.ask(QUESTION)


@pytest.mark.parametrize("size", [100, 4096])
def test_an_overwritten_header_is_kept_explained_and_salvaged(machine, installed, size):
    ruined = b"x" * size + machine.store.read_bytes()[size:]
    machine.store.write_bytes(ruined)
    assert machine.ask(QUESTION) == ""
    machine.turn("Which queue do refunds use?", "Refunds use the slow queue.")
    machine.wait_for_workers()
    assert "doctor --fix" in machine.run("stats", status=1).stderr
    assert "Run: memlite doctor --fix" in machine.run("doctor", status=1).stdout
    assert machine.store.read_bytes() == ruined
    machine.run("doctor", "--fix")
    assert [path.read_bytes() for path in machine.folder.glob("*.damaged-*[0-9]")] == [ruined]
    assert len(machine.memories()) == 2
    assert "ledger query" in machine.ask(QUESTION)


def test_a_bad_page_costs_only_its_own_memories(machine, installed):
    machine.remember(
        *((f"Where is crate {n}?", f"CRATE{n}X lies on a shelf. " * 60) for n in range(60))
    )
    before = machine.memories()
    data = bytearray(machine.store.read_bytes())
    start = data.index(b"CRATE30X lies on a shelf. " * 20) // PAGE_BYTES * PAGE_BYTES
    page = slice(start, start + PAGE_BYTES)
    elsewhere = [memory for memory in before if memory.response.encode() not in data[page]]
    assert 0 < len(before) - len(elsewhere) <= 5
    data[page] = b"\xff" * PAGE_BYTES
    machine.store.write_bytes(data)
    machine.run("doctor", "--fix")
    assert machine.memories() == elsewhere


def test_network_and_synced_folders_are_recognised():
    mounts = "/dev/a / ext4 rw\nhost:/h /my\\040home nfs4 rw\n/dev/b /my\\040home/local ext4 rw"
    assert "nfs4" in doctor.shared_storage(Path("/my home/me"), mounts)
    assert doctor.shared_storage(Path("/my home/local/me"), mounts) is None
    assert doctor.shared_storage(Path("/me/OneDrive - Work/x"), mounts) == "OneDrive"
