import shutil

from memlite_hooks.base.text.ids import short_id
from memlite_hooks.transfer import parallel
from tests.support.machine import ANSWER, FIXTURES, QUESTION, unavailable


def test_the_recorded_transcripts(machine):
    shutil.copytree(FIXTURES / "transcripts", machine.claude / "projects" / "shop")
    preview = machine.run("import", "--dry-run").stdout
    assert not machine.folder.exists()
    report = machine.run("import").stdout
    assert report == preview.replace("Would import", "Imported")
    assert "from 6 transcripts" in report
    assert "Skipped 1: already stored" in report
    stored = machine.memories()
    assert f"Imported {len(stored)} exchanges" in report
    assert {"Use WAL.", "Euros only, for now.", "Only with several writers."} <= {
        m.response for m in stored
    }
    assert machine.files_holding("MEMCTX") == machine.files_holding("client text removed") == []


def test_one_memory_per_exchange(machine):
    transcript = machine.transcript().turn(QUESTION, ANSWER, "t1")
    machine.turn(turn="t1")
    machine.settle()
    transcript.prompt("Which queue do refunds use?")
    assert "Skipped 1: not answered yet" in machine.run("import").stdout
    transcript.say("Refunds use the slow queue.")
    assert "Imported 1 exchange" in machine.run("import", transcript.path).stdout
    transcript.say("It drains at night.")
    assert "Completed 1" in machine.run("import").stdout
    assert "Skipped 2: already stored" in machine.run("import").stdout
    assert len(machine.memories()) == 2


def test_a_tombstoned_memory_never_returns(machine):
    machine.transcript().turn(QUESTION, ANSWER, "t1")
    machine.run("init")
    machine.sql(
        "insert into tombstones values (?, 'forgotten', 1, 'episode', 0, '')", short_id("t1")
    )
    assert "Skipped 1: forgotten" in machine.run("import").stdout
    machine.turn(turn="t1")
    assert machine.memories() == []


def test_a_big_file_with_a_torn_last_line(machine):
    transcript = machine.transcript().turn(QUESTION, "word " * 100_000 + ANSWER)
    with transcript.add("progress", "x" * 11_000_000).path.open("a") as file:
        file.write('{"type": "us')
    assert "skipped line 4" in machine.run("import").stderr
    [memory] = machine.memories()
    assert memory.response.endswith(ANSWER)
    assert 59_990 < len(memory.response) <= 60_000


def test_wrong_files_are_named(machine):
    (wrong := machine.root / "notes.txt").write_text("hello")
    assert "notes.txt: not a transcript" in machine.run("import", wrong, status=1).stderr
    assert "does not exist" in machine.run("import", "nowhere", status=2).stderr
    assert "No transcripts" in machine.run("import").stdout


def test_a_large_import_is_shared_out_and_gives_the_same_result(machine):
    padding = "x" * parallel.BYTES_PER_HELPER
    for number in range(3):
        transcript = machine.transcript(f"s{number}").turn(QUESTION, ANSWER, "forked")
        transcript.tool("Bash", command=padding)
        transcript.turn(f"The port is {8000 + number}", "Understood.")
    with transcript.path.open("a") as file:
        file.write("{torn\n")
    if parallel.helpers_for([path.stat().st_size for path in transcript.path.parent.iterdir()]) < 2:
        unavailable("this import is not shared out, which takes two cores")
    (machine.project / "pickle.py").write_text("raise SystemExit('shadowed')")
    done = machine.run("import")
    assert "Imported 4 exchanges from 3 transcripts.\nSkipped 2: already stored." in done.stdout
    assert "s2.jsonl: skipped line 7" in done.stderr
    assert [fact.response for fact in machine.facts()][1:] == ["The port is 8002"]
    assert machine.index_agrees()
