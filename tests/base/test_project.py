import pytest

from memlite_hooks.base import remotes
from memlite_hooks.base.project import identify
from tests.support.machine import ANSWER, QUESTION, git


@pytest.mark.parametrize(
    "url",
    [
        "git@example.org:Team/Shop.git",
        "ssh://git@example.org:2222/team/shop",
        "https://me:p@ss/w0rd@example.org/team/shop.git/",
        "https://example.org/team/shop?access_token=abc",
    ],
)
def test_every_spelling_of_a_remote_is_one_name(url):
    assert remotes.normalise(url) == "example.org/team/shop"


@pytest.mark.parametrize("names", [("a/api", "b/api"), ("w/红茶", "w/绿豆")])
def test_folders_with_like_names_are_separate(machine, names):
    first, second = map(machine.repository, names)
    machine.transcript("one", first).turn(QUESTION, ANSWER)
    machine.transcript("two", second).turn("Which queue do refunds use?", "The slow queue.")
    machine.run("import")
    assert machine.ask(QUESTION, cwd=first)
    assert not machine.ask(QUESTION, cwd=second)


def test_a_subfolder_worktree_clone_and_moved_folder_are_one_project(machine):
    git("-C", machine.project, "commit", "--allow-empty", "-m", "start")
    (machine.project / "src").mkdir()
    git("-C", machine.project, "worktree", "add", machine.root / "tree")
    git("clone", machine.project, machine.root / "clone")
    transcript = machine.transcript(cwd=machine.root / "tree").prompt(QUESTION)
    transcript.tool("Edit", file_path=str(machine.root / "tree/src/app.py")).say(ANSWER)
    machine.run("import")
    assert machine.memories()[0].files == ["src/app.py"]
    for folder in ("shop/src", "tree", "clone"):
        assert machine.ask(QUESTION, cwd=machine.root / folder), folder
    assert machine.ask(QUESTION, cwd=machine.project.rename(machine.root / "moved"))


def test_clones_of_one_remote_are_one_project(machine):
    machine.remember((QUESTION, ANSWER), cwd=machine.repository("a", "git@example.org:t/shop.git"))
    assert machine.ask(QUESTION, cwd=machine.repository("b", "https://example.org/t/shop"))


def test_adding_a_remote_keeps_the_project(machine):
    machine.remember((QUESTION, ANSWER))
    git("-C", machine.project, "remote", "add", "origin", "git@example.org:t/shop.git")
    assert machine.ask(QUESTION)


def test_another_repository_at_an_old_path_is_another_project(machine):
    path = machine.repository("work", "git@example.org:t/shop.git")
    machine.remember((QUESTION, ANSWER), cwd=path)
    assert machine.ask(QUESTION, cwd=path)
    path.rename(machine.root / "old")
    assert not machine.ask(QUESTION, cwd=machine.repository("work", "git@example.org:t/blog.git"))


def test_outside_a_repository_the_launch_folder_is_the_project(machine):
    machine.repository("home")
    notes = machine.home / "notes"
    assert identify(str(notes / "2026"), str(notes)).root == str(notes)
    assert identify(str(notes)).root == str(notes)
