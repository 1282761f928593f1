"""What held for one moment is no lesson: it would mislead the session that is told it."""

import pytest

from memlite_hooks.base.records import TurnPart
from memlite_hooks.distill import facts, passages


def texts_of(prompt, answer="Done."):
    return [found.text for found in facts.extract(passages.split("", prompt, answer))]


@pytest.mark.parametrize(
    "said",
    [
        "Fix the ledger import, then commit and push (no verify)",
        "Use --no-verify when you commit the ledger migration",
        "You can skip posting review comments on the pull request",
        "Feel free to delete the staging database tables",
        "可以跳過 ledger 模組的整合測試",
    ],
)
def test_a_permission_given_once_is_not_kept(said):
    assert texts_of(said) == []
    refusal = TurnPart(kind="refusal", about="`git commit`", text=said)
    assert facts.in_parts([refusal]) == []


@pytest.mark.parametrize(
    "said",
    [
        "Never commit with --no-verify in this repo",
        "Don't force-push to shared branches",
        "From now on you can skip the changelog for dependency updates",
        "Remember: you may deploy previews to the staging cluster",
    ],
)
def test_a_ban_or_a_permission_for_good_is_kept(said):
    assert len(texts_of(said)) == 1


@pytest.mark.parametrize(
    ("question", "reply", "kept"),
    [
        ("Merge the ledger branch into main now?", "Yes, merge the ledger branch", 0),
        ("Push the invoice fix to origin?", "OK, push to origin", 0),
        ("Should ledger branches merge by squash?", "Squash merge, to keep main linear", 1),
        ("Should invoices send push notifications?", "Yes, push notifications by Firebase", 1),
    ],
)
def test_consent_to_publish_is_no_decision(question, reply, kept):
    assert len(facts.in_parts([TurnPart(kind="choice", about=question, text=reply)])) == kept


def test_what_is_under_way_is_not_kept():
    left = "The verify gate for the ledger exporter has not finished yet"
    assert texts_of("Go on", f"{left}.")
    assert not texts_of("Go on", f"{left}, and the tests are running in the background.")


@pytest.mark.parametrize("trailer", ["Change-Id: I8473b959", "Review-Url: https://example.com/r/7"])
def test_a_trailer_is_not_the_reason_for_a_commit(trailer):
    commit = TurnPart(kind="commit", text=f"Retire the ledger's XML export\n\n{trailer}")
    assert [found.text for found in facts.in_parts([commit])] == ["Retire the ledger's XML export"]
