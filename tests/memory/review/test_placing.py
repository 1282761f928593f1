"""Which project a session ends in."""

import shutil
import time

import pytest

from tests.support.machine import ANSWER, QUESTION, commit, git

FILES = {f"billing/part{number}.py": "" for number in range(6)}


def worked_in(machine, folder, branch, *paths):
    transcript = machine.transcript(folder.name, folder).prompt(
        f"{QUESTION} ({folder.name})", gitBranch=branch
    )
    for path in paths:
        transcript.edit(path)
    return transcript.say(ANSWER)


def placed(machine):
    return [(memory.project, memory.files) for memory in machine.memories()]


@pytest.mark.parametrize(
    ("folder", "branch", "paths", "joins"),
    [
        ("shop-cards", "cards", ["billing/part0.py"], True),
        ("shop-cards", "cards", [], True),
        ("trees/x1", "cards", ["billing/part0.py"], True),
        ("workspaces/shop/oslo", "deleted", ["billing/part0.py"], True),
        ("shop.worktrees/oslo", "deleted", ["billing/part0.py"], True),
        ("shop-admin", "trunk2", ["Auth.kt"], False),
        ("shop-admin", "deleted", ["README.md"], False),
        ("shop-client", "deleted", ["billing/part0.py"], False),
        ("shop-copy", "main", list(FILES), False),
        ("same-template", "deleted", list(FILES), False),
        ("blog", "cards", ["posts/feed.py"], False),
    ],
)
def test_a_removed_worktree_joins_its_repository_on_two_signs(
    machine, folder, branch, paths, joins
):
    commit(machine.project, {**FILES, "README.md": ""})
    git("-C", machine.project, "branch", "cards")
    worked_in(machine, machine.root / folder, branch, *paths)
    assert ("Joined 1 removed worktree" in machine.run("import").stdout) == joins
    assert placed(machine) == [("shop" if joins else folder.rpartition("/")[2], paths)]
    assert bool(machine.ask(QUESTION)) == joins
    assert machine.index_agrees()


def test_a_worktree_that_git_still_lists_joins_with_paths_from_its_root(machine):
    commit(machine.project, FILES)
    git("-C", machine.project, "worktree", "add", machine.root / "x1")
    shutil.rmtree(machine.root / "x1")
    worked_in(machine, machine.root / "x1/billing", "x1", "part0.py", machine.root / "x1/new.py")
    machine.run("import")
    assert placed(machine) == [("shop", ["billing/part0.py", "new.py"])]


def test_a_worktree_joins_when_its_repository_is_first_seen(machine):
    commit(machine.project, FILES)
    for name, paths in (("oslo", FILES), ("lima", FILES), ("bern", [])):
        worked_in(machine, machine.root / "spaces/shop" / name, name, *paths)
    machine.run("import", cwd=machine.home)
    listed = machine.run("projects").stdout
    assert "Probably part of" in listed
    machine.start()
    assert [project for project, _ in placed(machine)] == ["shop"] * 3


def test_the_suggested_command_merges_many(machine):
    for name in ("oslo", "lima", "bern"):
        worked_in(machine, machine.root / "spaces/till" / name, name, *FILES)
    worked_in(machine, machine.root / "blog", "feed", "posts/feed.py")
    machine.run("import")
    assert sum(bool(row["merge_into"]) for row in machine.json("projects", "--json")) == 2
    command = machine.run("projects").stdout.splitlines()[-1].split()
    assert "Moved" in machine.run(*command[1:], "--yes").stdout
    assert sorted(row["name"] == "blog" for row in machine.json("projects", "--json")) == [
        False,
        True,
    ]


@pytest.mark.parametrize(
    "folder", [".claude/worktrees/cards", ".worktrees/feat/cards", "tmp-cards"]
)
def test_a_worktree_that_was_inside_leaves_no_dead_path(machine, folder):
    commit(machine.project, FILES)
    worked_in(machine, machine.project / folder, "cards", "billing/part0.py")
    machine.run("import")
    assert placed(machine) == [("shop", ["billing/part0.py"])]


def test_a_deleted_subfolder_is_no_worktree(machine):
    commit(machine.project, {"old/setup.py": "", "setup.py": ""})
    shutil.rmtree(machine.project / "old")
    worked_in(machine, machine.project / "old", "main", "setup.py")
    machine.run("import")
    assert placed(machine) == [("shop", ["old/setup.py"])]


def test_a_session_above_a_repository_belongs_to_the_one_that_it_edits(machine):
    above, cards, blog = (
        machine.root / "code",
        *map(machine.repository, ("code/cards", "code/blog")),
    )
    transcript = machine.transcript(cwd=above).turn("Never use lodash.", "Understood.", "t1")
    machine.stop("Understood.", cwd=above)
    transcript.prompt(QUESTION, "t2").edit("cards/ledger.sql").say(ANSWER)
    machine.stop(ANSWER, turn="t2", cwd=above)
    machine.settle()
    transcript.turn("Is the refund queue slow too?", "No, it has an index.", "t3")
    machine.stop("No, it has an index.", turn="t3", cwd=above)
    assert sorted(placed(machine)) == [("cards", []), ("cards", []), ("cards", ["ledger.sql"])]
    assert "lodash" in machine.start(cwd=cards)
    assert "(in cards) " in machine.ask(QUESTION, cwd=above)
    assert machine.ask(QUESTION, cwd=blog) == ""
    assert machine.log() == ""


def test_a_turn_about_another_repository_does_not_follow(machine):
    above, _, _ = machine.root / "code", *map(machine.repository, ("code/cards", "code/blog"))
    transcript = machine.transcript(cwd=above).prompt(QUESTION).edit("cards/a.py").say(ANSWER)
    transcript.turn("Now for blog. Never use an ORM in this repo.", "Understood.")
    machine.run("import")
    assert [fact.project for fact in machine.facts() if fact.fact_type == "rule"] == ["code"]


def test_nothing_is_moved_into_a_project_that_a_team_shares(machine):
    cards = machine.repository("code/cards")
    machine.add("Always round VAT per line.", cwd=cards)
    machine.run("sync", "--team", machine.root / "team", cwd=cards)
    machine.transcript(cwd=cards.parent).prompt(QUESTION).edit("cards/a.py").say(ANSWER)
    machine.run("import")
    assert placed(machine) == [("code", ["cards/a.py"])]


def test_a_worktree_that_added_a_file_joins_without_its_branch(machine):
    commit(machine.project)
    worked_in(machine, machine.root / "shop-cards", "squashed", "billing/cards.py")
    machine.run("import")
    time.sleep(1)  # git's times are in whole seconds
    commit(machine.project, {"billing/cards.py": ""})
    assert "Joined 1" in machine.run("import").stdout


def test_of_a_session_that_edits_two_each_turn_goes_to_its_own(machine):
    above, _, blog = machine.root / "code", *map(machine.repository, ("code/cards", "code/blog"))
    transcript = machine.transcript(cwd=above).turn("Which is the older?", "The cards repository.")
    for paths in (["cards/a.py"], ["blog/b.py"], ["cards/a.py", "blog/b.py"]):
        transcript.prompt(f"Tidy {paths}")
        for path in paths:
            transcript.edit(path)
        transcript.say("Tidied.")
    machine.run("import")
    assert sorted(placed(machine)) == [
        ("blog", ["b.py"]),
        ("cards", ["a.py"]),
        ("code", []),
        ("code", ["cards/a.py", "blog/b.py"]),
    ]
    machine.run("pause", cwd=blog)
    transcript.prompt("Add a feed").edit("blog/feed.py").say("Added.")
    assert "paused" in machine.run("import").stdout
