import re

import pytest

from memlite_hooks.base import config
from memlite_hooks.base.errors import ConfigError
from memlite_hooks.base.settings import LISTS, SCALARS, Settings


@pytest.mark.parametrize("word", ["0", "false", "False", "NO", "off", " n "])
def test_the_usual_spellings_of_false(monkeypatch, word):
    monkeypatch.setenv("MEMLITE_ENABLED", word)
    assert config.load().enabled is False


def test_the_environment_wins_over_the_file(machine, monkeypatch):
    machine.configure("max_injections = 2\nimportance_threshold = 0.6\ndb_path = '~/x/m.db'")
    monkeypatch.setenv("MEMLITE_MAX_INJECTIONS", "3")
    settings = config.load()
    assert (settings.max_injections, settings.importance_threshold) == (3, 0.6)
    assert settings.db_path == str(machine.home / "x" / "m.db")


@pytest.mark.parametrize(
    ("name", "value", "wanted"),
    [
        ("ENABLED", "maybe", "true or false"),
        ("IMPORTANCE_THRESHOLD", "nan", "a number from 0 to 1"),
        ("IMPORTANCE_THRESHOLD", "30", "a number from 0 to 1"),
        ("MAX_INJECTIONS", "-1", "a whole number from 0 to 50"),
        ("DB_PATH", "/", "not of a folder"),
    ],
)
def test_a_bad_value_is_a_clear_error(machine, name, value, wanted):
    message = machine.run("stats", status=1, **{f"MEMLITE_{name}": value}).stderr
    assert f"MEMLITE_{name} is '{value}'" in message
    assert wanted in message


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\nmax_injections = ", "line 2|end of document"),
        ("max_injection = 2", "no setting 'max_injection'. Use: .*max_injections"),
        ("redact_patterns = ['a', '(']", "number 2"),
        ("x = " + "[" * 5_000, "Cannot read"),
    ],
    ids=range(4),
)
def test_a_bad_file_is_a_clear_error(machine, text, cause):
    machine.configure(text)
    with pytest.raises(ConfigError, match=cause):
        config.load()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows(machine, encoding):
    machine.folder.mkdir()
    (machine.folder / "config.toml").write_bytes(
        "# 设置\r\nmax_injections = 2\r\n".encode(encoding)
    )
    assert config.load().max_injections == 2


def test_init_writes_every_default_as_a_comment_and_keeps_edits(machine):
    machine.run("init")
    assert machine.store.exists()
    assert not machine.claude.exists()
    lines = re.findall(r"(?m)^# (\w+ = .*)", (machine.folder / "config.toml").read_text())
    assert {line.split()[0] for line in lines} == {*SCALARS, *LISTS}
    machine.configure("\n".join(lines))
    assert vars(config.load()) == vars(Settings())
    machine.run("init")
    assert (machine.folder / "config.toml").read_text() == "\n".join(lines)


def test_the_spool_and_log_lie_beside_the_store(machine):
    elsewhere = {"MEMLITE_DB_PATH": machine.root / "a b?#%" / "work.db"}
    machine.turn(env=elsewhere)
    machine.run("hook", **elsewhere)
    machine.wait_for_workers()
    assert machine.json("stats", "--json", **elsewhere)["sessions"] == 1
    assert {"work.spool", "work.log"} <= {path.name for path in (machine.root / "a b?#%").iterdir()}
    assert not machine.folder.exists()


@pytest.mark.parametrize("line", ["enabeld = false", "captur = false", "exclude_path = ['/x']"])
def test_a_misspelt_way_to_keep_things_out_holds_capture(machine, line):
    machine.configure(line)
    machine.turn()
    assert machine.memories() == []
    assert list((machine.folder / "held").iterdir())
