import shutil
import subprocess

import pytest

from memlite_hooks.base import remotes
from memlite_hooks.base.project import identify
from memlite_hooks.base.settings import Settings
from tests.support.machine import ANSWER, QUESTION, commit, git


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


@pytest.mark.parametrize(
    "config",
    [
        '[url "https://example.org/"]\n\tinsteadOf = ex:\n',
        '\ufeff[URL "git@example.org:"] InsteadOf = "ex:" # work\r\n',
        '[url "https://wrong.org/"]\ninsteadOf = e\n'
        '[url "https://example.org/team"]\ninsteadOf = ex:team',
        '[url "https://wrong.org/"]\npushInsteadOf = ex:\n'
        "[include]\npath = more\npath = .gitconfig",
        '[includeIf "gitdir:work/"]\npath = ~/more\n',
        '[includeIf "gitdir:hobby/"]\npath = ~/more\n',
    ],
)
def test_insteadof_is_applied_as_git_applies_it(machine, config):
    root = machine.repository("work/shop", "ex:team/shop.git")
    (machine.home / "more").write_text('[url "https://example.org/"]\ninsteadOf = ex:\n')
    without_the_loop = config.removesuffix("\npath = .gitconfig")
    (machine.home / ".gitconfig").write_text(without_the_loop, "utf-8")
    by_git = subprocess.check_output(["git", "-C", root, "remote", "get-url", "origin"], text=True)
    (machine.home / ".gitconfig").write_text(config, "utf-8")
    assert identify(str(root)).remote == remotes.normalise(by_git.strip())


@pytest.mark.parametrize(
    ("config", "host"),
    [
        ("Host hobby\n HostName wrong.org\nHost a work\n HostName=example.org # x", "example.org"),
        (
            "\ufeffhost w*\r\n hostname %h.example.org\r\nHost work\r\n HostName late.org",
            "work.example.org",
        ),
        ("Host * !work\n HostName wrong.org\nMatch user me\n HostName wrong.org", "work"),
        ("Include conf.d/*\nInclude config", "example.org"),
    ],
)
def test_an_ssh_alias_stands_for_its_host(machine, config, host):
    (machine.home / ".ssh/conf.d").mkdir(parents=True)
    (machine.home / ".ssh/conf.d/work").write_text("Host work\n HostName example.org")
    (machine.home / ".ssh/config").write_text(config, "utf-8")
    assert remotes.resolve("git@work:team/shop.git") == f"{host}/team/shop"
    assert remotes.resolve("https://work/team/shop.git") == "work/team/shop"


def test_projects_that_an_alias_kept_apart_are_joined(machine):
    first = machine.repository("a", "git@example.org:t/shop.git")
    second = machine.repository("b", "git@work:t/shop.git")
    machine.remember(("Which queue do refunds use?", "The slow queue."), cwd=first)
    machine.remember((QUESTION, ANSWER), cwd=second)
    (machine.home / ".ssh").mkdir()
    (machine.home / ".ssh/config").write_text("Host work\n HostName example.org")
    machine.turn("Add a footer", "The footer is added.", cwd=second)
    machine.settle()
    assert machine.ask(QUESTION, cwd=first)
    assert len(machine.json("projects", "--json")) == 1


# What git 2.56 writes for `git init --ref-format=reftable -b cards`.
TABLE = bytes.fromhex(
    "524546540100100000000000000000010000000000000001720000390023"
    "484541440010726566732f68656164732f636172647300001c0001524546"
    "540100100000000000000000010000000000000001" + "00" * 40 + "b6bff78a"
)


@pytest.mark.parametrize(
    ("table", "branch"), [(TABLE, "cards"), (TABLE[:31], ""), (b"", "")], ids=range(3)
)
def test_the_branch_is_read_from_a_reftable(machine, table, branch):
    folder = machine.project / ".git/reftable"
    folder.mkdir()
    (folder / "tables.list").write_text("one.ref\n")
    (folder / "one.ref").write_bytes(table)
    (machine.project / ".git/HEAD").write_text("ref: refs/heads/.invalid\n")
    assert identify(str(machine.project)).branch == branch


def test_at_one_path_a_stranger_stays_apart_and_a_restored_copy_does_not(machine):
    commit(machine.project)
    machine.remember((QUESTION, ANSWER))
    away = machine.project.rename(machine.root / "away")
    commit(machine.repository("shop"))
    assert not machine.ask(QUESTION)
    shutil.rmtree(machine.project)
    shutil.copytree(away, machine.project)
    assert machine.ask(QUESTION)


@pytest.mark.parametrize("together", [False, True])
def test_clones_of_a_template_part_ways(machine, together):
    template = "https://example.org/kits/starter"
    cards, blog = (machine.repository(name, template) for name in ("cards", "blog"))
    for clone in (cards, blog) if together else (cards,):
        machine.remember(("Rename the package", f"It is now {clone.name}."), cwd=clone)
    git("-C", cards, "remote", "set-url", "origin", "https://example.org/acme/cards")
    machine.remember((QUESTION, ANSWER), cwd=cards)
    assert machine.ask(QUESTION, cwd=cards)
    assert not machine.ask(QUESTION, cwd=blog)


@pytest.mark.parametrize(("clones", "url"), [(1, "t/storefront"), (2, "new-owner/shop")])
def test_a_renamed_or_transferred_repository_stays_itself(machine, clones, url):
    for number in range(clones):
        root = machine.repository(f"clone{number}", "https://example.org/t/shop")
        machine.remember((QUESTION, ANSWER), cwd=root)
    git("-C", root, "remote", "set-url", "origin", f"https://example.org/{url}")
    assert machine.ask(QUESTION, cwd=root)


def test_an_excluded_path_matches_in_either_normal_form():
    composed, decomposed = "/work/Soci\u00e9t\u00e9", "/work/Socie\u0301te\u0301"
    assert Settings(exclude_paths=[composed]).excludes(f"{decomposed}/payroll")
    assert Settings(exclude_paths=[decomposed]).excludes(f"{composed}/payroll")
