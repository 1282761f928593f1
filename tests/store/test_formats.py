"""Every released format opens whole, and a file that is not ours to change stays unchanged."""

import sqlite3
from contextlib import closing

import pytest

from memlite_hooks.base.text.ids import short_id
from memlite_hooks.store import connection, migrations, repair, writable
from tests.support.machine import ANSWER, FIXTURES, QUESTION


def restore(machine, version):
    machine.folder.mkdir()
    with closing(sqlite3.connect(machine.store)) as db:
        db.executescript((FIXTURES / "formats" / f"{version}.sql").read_text("utf-8"))


def test_an_old_store_with_another_model_opens_whole(machine):
    restore(machine, 1)
    machine.run("stats")
    english, chinese, *_ = machine.memories()
    _, old_rule, rule = machine.memories("fact")
    assert (rule.response, old_rule.superseded_by) == ("Always use pnpm.", rule.id)
    assert (english.id, english.prompt, english.response) == (short_id("t1"), QUESTION, ANSWER)
    assert (english.files, english.project) == (["db/ledger.sql"], "shop")
    clone = machine.repository("clone", "git@example.org:team/shop.git")
    assert machine.search("缓存", cwd=clone)[0] == chinese.id
    machine.turn("Which queue do refunds use?", "Refunds use the slow queue.", cwd=clone)
    assert len(machine.memories()) == 5
    assert f"[{english.id}]" in machine.ask(QUESTION, cwd=clone)
    with closing(writable.open_writer(str(machine.store))) as db:
        assert repair.index_agrees(db)


def test_a_migrated_store_has_the_schema_of_a_new_one(machine):
    text = "replace(replace(sql, char(10), ''), ' ', '')"
    schema = f"select name, {text} from sqlite_master where name not like 'keywords_%' order by 1"
    restore(machine, 1)
    writable.open_writer(str(machine.store)).close()
    with closing(writable.open_writer(str(machine.root / "new.db"))) as db:
        assert db.execute(schema).fetchall() == machine.sql(schema)
    assert machine.sql("pragma user_version") == [(connection.FORMAT_VERSION,)]


def test_ids_never_change():
    assert short_id("t1") == "zpusbq3s67hs"


def add_steps(monkeypatch, *steps):
    monkeypatch.setattr(migrations, "STEPS", [*migrations.STEPS, *steps])
    monkeypatch.setattr(connection, "FORMAT_VERSION", len(migrations.STEPS))


def add_column(db):
    db.table("memories").add_column("colour", str)


def test_a_migration_backs_the_file_up_first(machine, monkeypatch):
    restore(machine, 1)
    add_steps(monkeypatch, add_column)
    writable.open_writer(str(machine.store)).close()
    assert machine.sql("select distinct colour from memories") == [(None,)]
    backup = machine.folder / "memories.db.backup-format-1"
    assert backup.stat().st_mode & 0o777 == 0o600
    with closing(sqlite3.connect(backup)) as db:
        assert db.execute(
            "select count(*), user_version from memories, pragma_user_version"
        ).fetchall() == [(7, 1)]


def test_a_migration_that_fails_changes_nothing(machine, monkeypatch):
    restore(machine, 1)
    add_steps(monkeypatch, add_column, lambda db: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        writable.open_writer(str(machine.store))
    assert machine.sql("pragma user_version") == [(1,)]
    assert machine.sql("select 1 from pragma_table_info('memories') where name = 'colour'") == []


@pytest.mark.parametrize(
    ("pragma", "advice"),
    [("user_version = 99", "Upgrade memlite"), ("application_id = 0", "another program's")],
)
def test_a_newer_or_foreign_file_is_untouched(machine, pragma, advice):
    restore(machine, 1)
    machine.sql(f"pragma {pragma}")
    before = machine.store.read_bytes()
    machine.turn()
    machine.wait_for_workers()
    assert advice in machine.run("stats", status=1).stderr
    assert advice in machine.run("doctor", "--fix", status=1).stdout
    assert machine.store.read_bytes() == before
