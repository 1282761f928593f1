import json
import random
import sqlite3
import stat
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from memlite_hooks.base.errors import InputError
from memlite_hooks.store import repair
from memlite_hooks.store.selection import Filter
from memlite_hooks.transfer import exports, portable, sources
from memlite_hooks.transfer.importing import Importer
from tests.support import fakes
from tests.support.devices import Device, act_at_random
from tests.support.machine import ANSWER, QUESTION

CONTRACT = """
    id kind timestamp session_id project exchange_core specific_context thematic_tags files prompt
    entities_extracted importance_score access_count decay_rate last_accessed response
""".split()
AWKWARD = st.text('"\\\n\r\t\u2028\u2029{}[],: 缓存🙂é`#', max_size=30)


def memory_lines(text):
    return [line for line in text.splitlines() if "exchange_core" in json.loads(line)]


def exported(device, form):
    return "".join(exports.WRITERS[form](portable.of_store(device.db, Filter())))


@pytest.fixture
def elsewhere(machine):
    """Runs memlite on a second store."""
    path = machine.root / "second" / "memories.db"
    return lambda *arguments, **options: machine.run(*arguments, MEMLITE_DB_PATH=path, **options)


@settings(max_examples=12)
@given(
    st.integers(),
    st.lists(AWKWARD | st.text(max_size=30), max_size=3),
    st.sampled_from(["jsonl", "json"]),
)
def test_an_export_comes_back_whole(tmp_path, seed, texts, form):
    root, rng = Path(tempfile.mkdtemp(dir=tmp_path)), random.Random(seed)
    first, second = Device(root / "first"), Device(root / "second")
    for text in texts:
        first.say(f"{QUESTION} {text}", f"{text} {ANSWER}")
    for letter in "abcdefghijklmnop":
        act_at_random(first, rng, f"zorp{letter}x")
    (file := root / "export").write_text(exported(first, form), "utf-8")
    assert file.read_text("utf-8").count('"exchange_core":') == len(first.memories())
    for _ in range(2):
        importer = Importer(second.db, second.settings, second.project, 0, dry_run=False)
        importer.take(file, sources.kind_of(file))
        assert importer.problems == []
        assert sorted(exported(second, "jsonl").split("\n")) == sorted(
            exported(first, "jsonl").split("\n")
        )
    assert repair.index_agrees(second.db)
    first.db.close()
    second.db.close()


def test_one_line_and_every_field_for_each_memory(machine):
    machine.remember((f"{QUESTION}\u2028Why?", ANSWER))
    machine.remember((QUESTION, ANSWER), cwd=machine.repository("other"))
    line, fact = memory_lines(machine.run("export", "--format", "jsonl").stdout)
    assert set(CONTRACT) <= set(json.loads(line)) == set(json.loads(fact))
    assert json.loads(line)["prompt"] == f"{QUESTION}\u2028Why?"
    assert len(memory_lines(machine.run("export", "--all-projects").stdout)) == 4


def test_every_field_is_documented(manual):
    page = manual("sync") + manual("commands")
    for record in (portable.PortableMemory, portable.PortableProject, portable.Deletion):
        for name, field in record.model_fields.items():
            assert field.exclude or f"`{name}`" in page, name


def test_by_project_and_date(machine):
    machine.remember(("Label font?", "Inter, at nine points."), days_ago=30)
    machine.remember(("Badge colour?", "Teal, as on the site."))
    machine.remember(("Deploy day?", "Tuesday, after lunch."), cwd=machine.repository("other"))

    def prompts(*flags):
        return [m["prompt"] for m in machine.json("export", "--format", "json", *flags)["memories"]]

    assert prompts("--since", "7d") == ["Badge colour?"]
    assert prompts("--until", "7d") == ["Label font?"]
    assert prompts("--project", "other") == ["Deploy day?"]
    assert "memlite projects" in machine.run("export", "--project", "nope", status=1).stderr


def test_a_file_is_private_and_never_overwritten(machine):
    machine.remember((QUESTION, f"{ANSWER}\n```\n# not a heading"))
    machine.run("export", "-o", file := machine.root / "all.md")
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert f"````\n{ANSWER}\n```\n# not a heading\n````" in file.read_text()
    for taken in (file, machine.store):
        assert "was left as it is" in machine.run("export", "-o", taken, status=1).stderr
    assert "Cannot write" in machine.run("export", "-o", file / "x", status=1).stderr
    assert "for reading" in machine.run("import", file, status=1).stderr


@pytest.mark.parametrize("form", ["jsonl", "json"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_as_windows_saves_it(machine, elsewhere, form, encoding):
    machine.remember(("缓存用什么？", "我们把缓存换成了redis集群。"))
    text = machine.run("export", "--format", form).stdout
    assert "redis集群" in text
    saved = json.dumps(json.loads(text), indent=2, sort_keys=True) if form == "json" else text
    (file := machine.root / "export.txt").write_text(saved, encoding, newline="\r\n")
    elsewhere("import", file)
    assert elsewhere("export", "--format", form).stdout == text


def test_a_bad_record_is_named_and_costs_only_itself(machine, elsewhere):
    machine.remember(*[(f"Font of label {n}?", "Inter, at nine points.") for n in range(3)])
    lines = machine.run("export").stdout.splitlines()
    lines[-2] = json.dumps(json.loads(lines[-2]) | {"timestamp": "noon"})
    (file := machine.root / "x.jsonl").write_text("\n".join([*lines, lines[-1][:40]]))
    done = elsewhere("import", file)
    assert "Imported 2 memories" in done.stdout
    assert f"x.jsonl: skipped line {len(lines) - 1}: timestamp" in done.stderr
    assert f"x.jsonl: skipped line {len(lines) + 1}: torn" in done.stderr


def test_torn_json_is_refused_whole(machine, elsewhere):
    machine.remember(*[(f"Font of label {n}?", "Inter, at nine points.") for n in range(3)])
    torn = machine.run("export", "--format", "json").stdout[:-200]
    (file := machine.root / "x.json").write_text(torn)
    done = elsewhere("import", file, status=1)
    assert "Imported 0 memories" in done.stdout
    assert f"x.json: at line {len(torn.splitlines())} it is cut short" in done.stderr


def test_any_json_is_a_record_or_a_clear_error():
    keys = st.sampled_from("type id exchange_core version timestamp kind first_line".split())
    junk = st.recursive(
        st.none() | st.integers() | st.text(),
        lambda inner: st.lists(inner) | st.dictionaries(keys, inner),
        max_leaves=8,
    )
    whole = [
        {"type": "header"},
        {"type": "deletion", "id": "a"},
        {"id": "a", "timestamp": 10**12, "files": []}
        | dict.fromkeys(("exchange_core", "session_id", "project", "prompt", "response"), "x"),
    ]
    spoilt = st.builds(dict.__or__, st.sampled_from(whole), st.dictionaries(keys, junk, max_size=2))
    outcomes = set()

    @given(junk | spoilt)
    @example(whole[0])
    @example(whole[1])
    @example(whole[2])
    def check(value):
        try:
            outcomes.add(portable.parse(value).type)
        except InputError as error:
            assert len(str(error).splitlines()) == 1
            outcomes.add("refused")

    check()
    assert outcomes == {"header", "deletion", "memory", "refused"}


def test_a_newer_format_is_refused(machine):
    (file := machine.root / "x.jsonl").write_text('{"type":"header","version":99}\n')
    assert "Upgrade memlite" in machine.run("import", file, status=1).stderr


def test_an_import_is_redacted_again(machine, elsewhere):
    key, address = fakes.github_token(), fakes.address()
    said = ("--prompt", f"Deploy with {key} and tell {address}.", "--response", ANSWER)
    elsewhere("hook", "--event=response", *said, MEMLITE_FILTER_SENSITIVE="false")
    elsewhere("export", "-o", file := machine.root / "raw.jsonl")
    assert key in file.read_text()
    machine.run("import", file)
    assert machine.files_holding("ledger query")
    assert machine.files_holding(key[4:]) == machine.files_holding(address[:10]) == []


def test_what_is_forgotten_stays_so_in_both_directions(machine, elsewhere):
    here, there = (
        machine.add("The zorblat queue drains at night."),
        machine.add("Quuxes ship on Mondays."),
    )
    machine.run("export", "-o", before := machine.root / "before.jsonl")
    elsewhere("import", before)
    machine.run("forget", "--yes", here)
    elsewhere("forget", "--yes", there)
    assert "Skipped 1: forgotten" in machine.run("import", before).stdout
    elsewhere("export", "-o", after := machine.root / "after.jsonl")
    assert "Would delete 1" in machine.run("import", "--dry-run", after).stdout
    assert "Deleted 1" in machine.run("import", after).stdout
    assert (
        machine.memories("fact")
        == machine.files_holding("zorblat")
        == machine.files_holding("quuxes")
        == []
    )


def test_a_backup_of_a_busy_store_is_whole_and_can_be_imported(machine, elsewhere):
    machine.remember((QUESTION, ANSWER))
    with closing(sqlite3.connect(machine.store)) as busy:
        busy.execute("update memories set access_count = 7")
        busy.commit()  # only in the WAL so far
        busy.execute("delete from memories")
        machine.run("backup", copy := machine.root / "copy.db")
    assert stat.S_IMODE(copy.stat().st_mode) == 0o600
    before = copy.read_bytes()
    elsewhere("import", copy)
    assert elsewhere("export").stdout == machine.run("export").stdout
    assert '"access_count":7' in elsewhere("export").stdout
    assert (copy.read_bytes(), len(list(machine.root.glob("copy.db*")))) == (before, 1)
    assert "the store itself" in machine.run("import", machine.store, status=1).stderr


def test_an_export_that_was_trimmed_or_annotated_is_still_known(machine):
    machine.remember((QUESTION, ANSWER))
    lines = machine.run("export").stdout.splitlines()
    whole = machine.json("export", "--format", "json")
    forms = [
        *("\n".join(some) for some in (lines[2:], lines[3:], ["# From the laptop", *lines])),
        *map(
            json.dumps, ({"memories": whole["memories"]}, {"why": "x", **whole}, whole["memories"])
        ),
        f"[{','.join(lines)}]",
    ]
    for number, text in enumerate(forms):
        (file := machine.root / "export").write_text(text)
        done = machine.run("import", "--dry-run", file)
        assert "Skipped 2: already stored" in done.stdout, number


@pytest.mark.parametrize("memories", ["[1, 2]", '[], "deletions": 7'])
def test_json_that_lists_no_records_is_refused_whole(machine, memories):
    (file := machine.root / "x.json").write_text(f'{{"version": 1, "memories": {memories}}}')
    assert "are not a list of objects" in machine.run("import", file, status=1).stderr
