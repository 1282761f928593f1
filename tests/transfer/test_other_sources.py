import json
import sqlite3
from contextlib import closing

import pytest

from tests.support import fakes
from tests.support.machine import ANSWER, QUESTION

SCHEMA = """create table exchanges (
    id text primary key, timestamp integer, exchange_core text, specific_context text,
    thematic_tags text, entities_extracted text, importance_score real, access_count integer,
    decay_rate real, last_accessed integer, raw_content text, metadata text, created_at integer
)"""
WHEN = 1_790_000_000_000


@pytest.fixture
def typescript(machine):
    saved = json.dumps({"obs_type": "decision", "project": "shop"})
    rows = [
        ("hook_1", WHEN, f"{QUESTION}\n{ANSWER}", ANSWER, 0.6, None, None),
        ("obs_1", WHEN + 1, "Staging", ". Needs", 0.9, "Staging deploys need the VPN.", saved),
        ("hook_2", WHEN + 2, f"Is {fakes.github_token()} valid?\nIt expired.", "", 0.5, None, "{"),
        ("hook_3", "noon", "Broken\nrow", "", 0.5, None, None),
    ]
    with closing(sqlite3.connect(path := machine.root / "old.db")) as db, db:
        db.execute("pragma journal_mode = wal")
        db.execute(SCHEMA)
        db.executemany("insert into exchanges values (?,?,?,?,'[]','[]',?,2,0.1,null,?,?,0)", rows)
    return path


def test_the_typescript_database(machine, typescript):
    before = typescript.read_bytes()
    assert "Would import 3 memories" in machine.run("import", "--dry-run", typescript).stdout
    assert not machine.folder.exists()
    assert "old.db: skipped row 4: timestamp" in machine.run("import", typescript).stderr
    first, _ = machine.memories()
    assert (first.prompt, first.response, first.timestamp) == (QUESTION, ANSWER, WHEN)
    [fact] = machine.facts()
    assert (fact.response, fact.fact_type, fact.project, fact.importance_score) == (
        "Staging deploys need the VPN.",
        "decision",
        "shop",
        0.9,
    )
    assert f"[{fact.id}]" in machine.ask("Do staging deploys need the VPN?")
    assert machine.files_holding(fakes.github_token()[4:]) == []
    assert "Skipped 3: already stored" in machine.run("import", typescript).stdout
    assert (typescript.read_bytes(), len(list(machine.root.glob("old.db*")))) == (before, 1)


def test_a_foreign_database_in_place_of_the_store_is_left_alone(machine, typescript):
    before = typescript.read_bytes()
    for command in (["stats"], ["add", "Use tabs."], ["backup"], ["sync", machine.root / "to"]):
        said = machine.run(*command, status=1, MEMLITE_DB_PATH=typescript).stderr
        assert "MEMLITE_DB_PATH" in said and "memlite import" in said
    assert typescript.read_bytes() == before


def test_other_databases_are_named(machine):
    with closing(sqlite3.connect(path := machine.root / "shop.db")) as db:
        db.execute("create table orders (id)")
    assert "shop.db: this database is neither" in machine.run("import", path, status=1).stderr
    path.write_bytes(path.read_bytes()[:20] + b"\xff" * 500)
    assert "shop.db: it is a damaged" in machine.run("import", path, status=1).stderr


def test_markdown_is_read_once_and_again_when_it_has_changed(machine):
    (notes := machine.root / "notes").mkdir()
    (file := notes / "deploy.md").write_text("# Deploys\n\nStaging needs the VPN.\n", "utf-16")
    (notes / "photo.png").write_bytes(b"\x89PNG")
    assert "Imported 1 memory from 1 file" in machine.run("import", notes).stdout
    assert "Skipped 1: already stored" in machine.run("import", notes).stdout
    file.write_text("# Deploys\n\nStaging needs a hardware key.\n")
    machine.run("import", file)
    file.unlink()
    machine.run("notes", "sync")
    [note] = machine.memories("note")
    assert "hardware key" in note.response
    assert machine.search("staging") == [note.id]


def test_the_built_in_memory_goes_to_the_project_of_the_transcripts_beside_it(machine):
    transcript = machine.transcript(cwd=machine.repository("billing")).turn(QUESTION, ANSWER)
    (folder := transcript.path.parent / "memory").mkdir()
    (folder / "vat.md").write_text("---\nname: vat\ntype: project\n---\nVAT is rounded per line.\n")
    machine.run("import")
    [note] = machine.memories("note")
    assert note.project == "billing"
    assert "VAT is rounded per line." in note.response
