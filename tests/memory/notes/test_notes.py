import os
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlite_hooks.app.access import Access
from memlite_hooks.base.errors import InputError
from memlite_hooks.base.project import identify
from memlite_hooks.base.text.sizes import count_tokens
from memlite_hooks.memory.notes import chunks, editing
from memlite_hooks.memory.notes.workspace import Workspace
from tests.support import fakes
from tests.support.machine import git

NOTE = """# Shop

## Deploys

We deploy the ledger on Tuesdays.

```sh
# not a heading
```

## Fonts

Labels are printed in Inter.
"""


def write(machine, path, text, encoding="utf-8"):
    (file := machine.project / path).parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode(encoding))
    return file


def sync(machine, **options):
    report = machine.json("notes", "sync", "--json", **options)
    return report["changed"], report["removed"], report["embedded"]


def test_chunks_follow_headings():
    found = [(c.headings, c.first_line, c.last_line) for c in chunks.split(NOTE, NOTE)]
    assert found == [("Shop > Deploys", 1, 9), ("Shop > Fonts", 11, 13)]


def test_a_long_section_overlaps():
    text = "\n".join(f"Line {n} says something about the ledger." for n in range(200))
    found = list(chunks.split(text, text))
    assert len(found) > 2
    assert (found[0].first_line, found[-1].last_line) == (1, 200)
    assert all(360 < count_tokens(chunk.text) <= 400 for chunk in found[:-1])
    for one, following in pairwise(found):
        shared = text.split("\n")[following.first_line - 1 : one.last_line]
        assert 60 < count_tokens("\n".join(shared)) <= 80


@given(
    st.lists(
        st.sampled_from(
            ["# A", "## B", "", "```", "===", "word " * 30, "长" * 900, "x" * 3_000, "end"]
        )
    )
)
def test_chunks_are_bounded_and_cover_every_line_with_words(lines):
    text, covered = "\n".join(lines), set()
    for chunk in chunks.split(text, text):
        assert count_tokens(chunk.text) <= 400
        assert chunk.text in "\n".join(lines[chunk.first_line - 1 : chunk.last_line])
        covered |= set(range(chunk.first_line, chunk.last_line + 1))
    assert {n for n, line in enumerate(lines, 1) if any(map(str.isalnum, line))} <= covered


def test_only_what_changed_is_embedded(machine):
    file = write(machine, "MEMORY.md", NOTE)
    assert sync(machine) == (1, 0, 2)
    assert sync(machine) == (0, 0, 0)
    write(machine, "MEMORY.md", NOTE.replace("\n", "\r\n"), "utf-16")
    assert sync(machine) == (0, 0, 0)
    write(machine, "MEMORY.md", NOTE.replace("Tuesdays.", "Mondays.\nAt noon."))
    assert sync(machine) == (1, 0, 1)
    deploys, fonts = sorted(machine.memories("note"), key=lambda note: note.first_line)
    assert fonts.location == "MEMORY.md:12-14"
    assert machine.search("deploy ledger", "--scope", "notes")[0] == deploys.id
    assert "From MEMORY.md, lines 1-10: " in machine.ask("When do we deploy the ledger?")
    assert "Edit that file" in machine.run("edit", fonts.id, "Lato", status=1).stderr
    file.unlink()
    assert sync(machine) == (0, 1, 0)
    assert machine.memories("note") == []
    assert machine.index_agrees()


def test_the_worker_follows_edits_and_deletions(machine):
    def notes_after_an_event():
        machine.hook("SessionEnd")
        return [note.response for note in machine.memories("note")]

    file = write(machine, "memory/ports.md", "The port is 8000.")
    assert notes_after_an_event() == ["The port is 8000."]
    times = (file.stat().st_atime_ns, file.stat().st_mtime_ns)
    file.write_text("The port is 9100.")
    os.utime(file, ns=times)
    assert notes_after_an_event() == ["The port is 9100."]
    file.unlink()
    assert notes_after_an_event() == []


def test_masks_keep_the_files_line_numbers(machine):
    token = fakes.github_token()
    write(
        machine,
        "MEMORY.md",
        f"# A\n{token}\n<private>\n\n# Hidden\nplumquux\n\n</private>\n\n# B\nLast.\n",
    )
    sync(machine)
    assert [note.location for note in machine.memories("note")] == [
        "MEMORY.md:1-3",
        "MEMORY.md:10-11",
    ]
    assert machine.files_holding(token[4:]) == machine.files_holding("plumquux") == []


def test_folders_in_the_config(machine):
    write(machine, "docs/adr/1.md", "Invoices are immutable.")
    write(machine, "../wiki/team/oncall.md", "The oncall rota changes on Mondays.")
    machine.configure(f"note_folders = ['docs/adr', '{machine.root / 'wiki'}']")
    sync(machine)
    found = {note.files[0]: note.project for note in machine.memories("note")}
    assert found == {"docs/adr/1.md": "shop", "@wiki/team/oncall.md": "global"}
    assert sync(machine, cwd=machine.repository("other")) == (0, 0, 0)
    machine.configure("")
    assert sync(machine) == (0, 2, 0)


def test_a_bad_file_is_named_and_a_forgotten_chunk_stays_out(machine):
    write(machine, "MEMORY.md", NOTE)
    bad = write(machine, "memory/old.md", "ok\ncafé", "cp1252")
    assert f"{bad}: line 2 is not UTF-8" in machine.run("notes", "sync", status=1).stderr
    bad.unlink()
    assert "not changed" in machine.run("forget", "--entity", "Tuesdays", "--yes").stdout
    write(machine, "MEMORY.md", f"{NOTE}More.")
    sync(machine)
    texts = "".join(note.response for note in machine.memories("note"))
    assert ("More." in texts, "Tuesdays" in texts) == (True, False)
    (machine.project / "MEMORY.md").unlink()
    write(machine, "memory/moved.md", NOTE.replace("```sh", "Rollbacks take a minute.\n```sh"))
    sync(machine)
    texts = "".join(note.response for note in machine.memories("note"))
    assert ("Rollbacks" in texts, "Tuesdays" in texts) == (True, False)


def test_another_checkout_or_a_new_remote_disturbs_nothing(machine):
    write(machine, "MEMORY.md", NOTE)
    sync(machine)
    before = [note.id for note in machine.memories("note")]
    assert len(before) == 2
    git("remote", "add", "origin", remote := "https://example.org/team/shop")
    write(machine, "MEMORY.md", f"{NOTE}More.")
    assert sync(machine) == (1, 0, 1)
    assert sync(machine, cwd=machine.repository("clone", remote)) == (0, 0, 0)
    assert {note.id for note in machine.memories("note")} == set(before)


def test_writing_a_note_back_keeps_the_users_own_lines(machine):
    own = "Ask ops@corp-example.com.\n\n<private>\nplumquux\n</private>\n"
    file, token = write(machine, "MEMORY.md", own), fakes.github_token()
    access = Access(machine.settings, identify(str(machine.project)))
    with access.writing() as db:
        assert editing.store(
            db, access.settings, access.workspace, "MEMORY.md", f"{own}\nUse {token}\n"
        )
    assert file.read_text() == f"{own}\nUse [REDACTED:token]\n"
    assert machine.files_holding("plumquux") == []


@pytest.mark.parametrize(
    "path",
    [
        *("../x.md", "memory/../../x.md", "/x.md", "memory\\..\\x.md", "README.md", "memory/x.py"),
        *(
            "memory/link.md",
            "memory/folder/x.md",
            "memory//x.md",
            "memory/\0.md",
            "",
            "memory/" + "x" * 300 + ".md",
        ),
    ],
)
def test_no_path_leads_outside_the_notes(machine, path):
    write(machine, "memory/own.md", "Own.")
    (machine.project / "memory" / "link.md").symlink_to(
        write(machine, "../outside/x.md", "Not ours.")
    )
    (machine.project / "memory" / "folder").symlink_to(machine.root / "outside")
    workspace = Workspace(str(machine.project), None, machine.settings)
    with pytest.raises(InputError, match="not a note"):
        workspace.locate(path)
    assert [name for name, _ in workspace.notes()] == ["memory/own.md"]
