"""Memories against the repository as it is now."""

import pytest

from tests.support.machine import commit, git

SEARCH = "How does the product search rank its results?"
POSTAGE = "Where are the postage rates calculated?"
SUBJECT = "Rank the product search with Typesense"


def worked_on_a_branch(machine):
    """Leave main checked out, with a commit that the branch lacks."""
    root = machine.project
    commit(root, {"search.py": "top\n" + "line\n" * 9})
    git("-C", root, "checkout", "-b", "spike")
    transcript = machine.transcript().prompt("Change how the product search ranks its results")
    transcript.branch = "spike"
    transcript.edit("search.py").bash(f'git commit -m "{SUBJECT}"')
    transcript.say("The product search now ranks its results with Typesense.")
    commit(root, {"search.py": "top\n" + "line\n" * 9 + "typesense\n"}, SUBJECT)
    commit(root, {"ranking.py": "weights\n"})
    machine.run("import")
    assert "branch" not in machine.ask(SEARCH)
    git("-C", root, "checkout", "main")
    commit(root, {"README.md": "shop\n"})
    return root


def asked_after_a_start(machine, prompt):
    machine.start()
    machine.settle()
    return machine.ask(prompt)


@pytest.mark.parametrize("is_deleted", [False, True])
@pytest.mark.parametrize("way", ["none", "merge", "squash", "rebase"])
def test_a_branch_is_named_until_it_is_merged(machine, way, is_deleted):
    root = worked_on_a_branch(machine)
    assert "(on unmerged branch spike)" in machine.ask(SEARCH)
    if way == "merge":
        git("-C", root, "merge", "spike", "-m", "Bring it in")
    elif way == "squash":
        git("-C", root, "merge", "--squash", "spike")
        commit(root)
    elif way == "rebase":
        git("-C", root, "cherry-pick", "main..spike")
    # Main moves on in the same file, so that only the patch shows the merge.
    commit(root, {"search.py": (root / "search.py").read_text().replace("top", "first")})
    if is_deleted:
        git("-C", root, "branch", "-D", "spike")
    given = asked_after_a_start(machine, SEARCH)
    assert "Typesense" in given
    assert ("spike" in given) == (way == "none")


@pytest.mark.parametrize("then", ["nothing", "commit", "delete"])
def test_a_branch_with_no_commit_of_its_own_is_not_merged(machine, then):
    root = machine.project
    commit(root, {"search.py": "old\n"})
    git("-C", root, "checkout", "-b", "spike")
    transcript = machine.transcript().prompt(
        SEARCH, gitBranch="spike", timestamp="2026-01-01T00:00Z"
    )
    transcript.edit("search.py").say("The product search ranks its results by price.")
    machine.run("import")
    if then == "commit":
        commit(root, {"search.py": "new\n"})
    git("-C", root, "checkout", "main")
    if then == "delete":
        git("-C", root, "branch", "-D", "spike")
    assert "branch spike)" in asked_after_a_start(machine, SEARCH)


def test_a_branch_that_only_a_squashs_message_remembers_is_merged(machine):
    commit(machine.project)
    transcript = machine.transcript().prompt(SEARCH, gitBranch="elsewhere").edit("search.py")
    transcript.bash(f'git commit -m "{SUBJECT}"').say("The product search ranks results by price.")
    machine.run("import")
    assert "(on branch elsewhere)" in machine.ask(SEARCH)
    commit(machine.project, message=f"Search (#7)\n\n* {SUBJECT}")
    assert "elsewhere" not in asked_after_a_start(machine, SEARCH)


def test_a_commit_that_git_reverts_is_marked_until_it_is_put_back(machine):
    root = worked_on_a_branch(machine)
    git("-C", root, "merge", "spike", "-m", "Bring it in")
    git("-C", root, "revert", "--no-edit", "spike^")
    assert "was reverted in git" in asked_after_a_start(machine, SEARCH)
    git("-C", root, "revert", "--no-edit", "HEAD")
    assert "reverted" not in asked_after_a_start(machine, SEARCH)


@pytest.mark.parametrize("files", [["shipping/postage.py"], []])
def test_a_file_is_followed_through_renames_and_marked_once_deleted(machine, files):
    root = machine.project
    commit(root, {"shipping/postage.py": "rates = {}\n"})
    answer = (
        "The postage rates are calculated in `shipping/postage.py`, and cached in build/rates.bin."
    )
    machine.remember((POSTAGE, answer), files=files)
    assert "(" not in asked_after_a_start(machine, POSTAGE)
    for old, new in (("postage", "rates"), ("rates", "tariff")):
        git("-C", root, "mv", f"shipping/{old}.py", f"shipping/{new}.py")
        commit(root)
    given = asked_after_a_start(machine, POSTAGE)
    assert "(shipping/postage.py was renamed to shipping/tariff.py)" in given
    (root / "shipping/tariff.py").unlink()
    assert "(shipping/postage.py was deleted)" in asked_after_a_start(machine, POSTAGE)
    (root / "shipping/postage.py").touch()
    assert "deleted" not in machine.ask(POSTAGE)


def test_a_check_changes_nothing_in_the_repository(machine):
    root = worked_on_a_branch(machine)
    (root / "README.md").touch()

    def snapshot():
        return {path: path.read_bytes() for path in (root / ".git").rglob("*") if path.is_file()}

    before = snapshot()
    assert "unmerged" in asked_after_a_start(machine, SEARCH)
    assert snapshot() == before


def test_without_git_a_branch_is_still_named(machine):
    commit(machine.project)
    machine.transcript().prompt(SEARCH, gitBranch="spike").edit("search.py").say(
        "The search ranks by price."
    )
    machine.run("import", PATH="/nowhere", cold=True)
    assert "(on branch spike)" in machine.ask(SEARCH)
