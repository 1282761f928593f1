from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlite_hooks.agents.registry import PLAN_OPENINGS
from memlite_hooks.base.text import claims, relations
from memlite_hooks.distill import dates, facts, passages

WEDNESDAY = date(2026, 3, 4)
PLAN = """Implement the following plan:

# Plan: Batch the reminder mails

## Context
Each reminder opens its own SMTP connection.

## Approach
Send reminders in batches of fifty over one pooled connection.
"""


def extract(prompt, response="Understood."):
    return facts.extract(passages.split("", prompt, response), 0, PLAN_OPENINGS)


@pytest.mark.parametrize(
    ("prompt", "kind", "text"),
    [
        ("Always use pnpm.", "rule", "Always use pnpm."),
        ("Fix the test. And never edit vendored code", "rule", "never edit vendored code"),
        ("Remember: invoices are rounded per line", "rule", "invoices are rounded per line"),
        ("记住，提交信息用英文", "rule", "提交信息用英文"),
        (
            "We decided to keep sessions in Redis.",
            "decision",
            "We decided to keep sessions in Redis.",
        ),
        ("我们决定用 Kafka 做消息队列", "decision", "我们决定用 Kafka 做消息队列"),
        ("the staging port is 9100", "decision", "the staging port is 9100"),
        (
            "Our convention is one migration per table.",
            "pattern",
            "Our convention is one migration per table.",
        ),
        (PLAN, "decision", "Send reminders in batches of fifty over one pooled connection."),
    ],
)
def test_what_the_user_lays_down(prompt, kind, text):
    assert [(fact.type, fact.text) for fact in extract(prompt)] == [(kind, text)]


def test_troubleshooting_has_the_problem_the_last_cause_and_the_fix():
    [fact] = extract(
        "Why does the nightly backup fail?",
        "Let me look. The issue is likely the cron syntax.\n\n"
        "**Root cause:** the backup volume was mounted read-only after the reboot.\n\n"
        "**Fix:** added `rw` to the volume's fstab entry.",
    )
    assert (fact.type, fact.title) == ("troubleshooting", "Why does the nightly backup fail?")
    assert fact.text == (
        "Cause: the backup volume was mounted read-only after the reboot.\n"
        "Fix: added `rw` to the volume's fstab entry."
    )


CAUSE = "Root cause: the watcher stamps events in local time."
EXPLANATION = "As strings, those never sort beside the UTC stamps."


@pytest.mark.parametrize(
    ("rest", "kept"),
    [
        (f" {EXPLANATION}", f" {EXPLANATION}"),
        (f"\n\n{EXPLANATION}", ""),
        (" Perhaps the scheduler's clock drifts as well.", ""),
        (" I changed the watcher to UTC.", "\nFix: I changed the watcher to UTC."),
        (
            "\n**Fix:** stamp watcher events with UTC instants:\n1. `watcher.go`",
            "\nFix: stamp watcher events with UTC instants",
        ),
        ("\nFix: rewrote the watcher's `stamp` and `compare` helpers to:\n- use UTC", ""),
    ],
)
def test_a_cause_keeps_its_explanation_and_only_a_whole_fix(rest, kept):
    [fact] = extract("Why are watcher events missing?", CAUSE + rest)
    assert fact.text == f"Cause: the watcher stamps events in local time.{kept}"


def test_a_plan_keeps_its_choices_but_not_its_wishes_or_looks():
    plan = PLAN.split("## Approach")[0] + (
        "The user wants the overdue reminders delivered quickly to large customers.\n"
        "## Decisions\n- Envelope icon sits beside the overdue amount\n"
        "- Bounced addresses stay suppressed for thirty days\n"
    )
    assert [f.text for f in extract(plan)] == ["Bounced addresses stay suppressed for thirty days"]


@pytest.mark.parametrize(
    ("response", "kind"),
    [
        ("It turns out SQLite ignores foreign keys unless a pragma enables them.", "insight"),
        ("The billing service is responsible for invoices, refunds and dunning.", "architecture"),
        ("I chose polling over webhooks because the vendor's sandbox has none.", "decision"),
    ],
)
def test_what_the_assistant_reports(response, kind):
    assert [(fact.type, fact.text) for fact in extract("Go on", response)] == [(kind, response)]


@pytest.mark.parametrize(
    ("prompt", "response"),
    [
        ("Should we always use pnpm?", "It depends on the team."),
        ("It always fails on Mondays", "Let me look."),
        ("I never got the mail", "Let me look."),
        ("Do you remember when we used Redis", "No."),
        ("Maybe we switch to Postgres", "We could."),
        ("Don't use Redis for now", "Fine."),
        ('The banner says "Always use a strong password"', "I see it."),
        ("Look:\n```\nAlways use tabs.\n```", "I see it."),
        ("Why is the build slow?", "The build is probably slow because of the cold cache."),
        ("Why is the build failing?", "The build is failing due to type errors in `codegen`."),
        ("/review\nAlways check the tests.", "Done."),
    ],
)
def test_no_fact_is_invented(prompt, response):
    assert extract(prompt, response) == []


def test_a_brief_answer_need_not_label_its_cause():
    [fact] = extract(
        "Mails go out twice", "The lease was shorter than the job. I doubled it, and that stopped."
    )
    assert (
        fact.text
        == "Cause: The lease was shorter than the job.\nFix: I doubled it, and that stopped."
    )


def test_a_fact_only_quotes():
    cues = ["Always use", "Root cause:", "Fix:", "记住，", "We decided to", "It turns out"]
    words = st.lists(st.sampled_from([*PLAN.split(), "\n", "`", ". "]), min_size=3, max_size=12)
    sentences = st.builds(lambda cue, rest: " ".join([cue, *rest]), st.sampled_from(cues), words)
    found = []

    @given(st.lists(sentences, min_size=1, max_size=4).map(".\n".join))
    def check(text):
        found.append(drawn := extract(f"Why does the mail fail?\n{text}", text))
        for fact in drawn:
            for line in fact.text.split("\n"):
                assert line.removeprefix("Cause: ").removeprefix("Fix: ") in " ".join(text.split())

    check()
    assert sum(map(bool, found)) > len(found) / 3


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        ("next Friday", "2026-03-13"),
        ("by Friday", "2026-03-06"),
        ("last Wednesday", "2026-02-25"),
        ("tomorrow", "2026-03-05"),
        ("in two weeks", "2026-03-18"),
        ("3 days ago", "2026-03-01"),
        ("next week", "week of 2026-03-09"),
        ("next month", "2026-04"),
        ("下周五", "2026-03-13"),
        ("上個星期一", "2026-02-23"),
        ("后天", "2026-03-06"),
        ("下月30号", "2026-04-30"),
        ("下月31号", "2026-04"),
        ("三天后", "2026-03-07"),
    ],
)
def test_a_relative_date_keeps_the_day_that_it_meant(said, meant):
    pinned = dates.pin_down(said, WEDNESDAY)
    assert pinned == f"{said} ({meant})"
    assert dates.pin_down(pinned, date(2027, 1, 1)) == pinned


@pytest.mark.parametrize(
    "text", ["never deploy on Friday", "每周五发布", "`date.today`", "然后天气"]
)
def test_what_is_no_single_day_is_left(text):
    assert dates.pin_down(text, WEDNESDAY) == text


@pytest.mark.parametrize(
    ("older", "newer", "relation"),
    [
        ("we use ruff", "We use ruff here.", relations.REPEATS),
        ("use ruff", "do not use ruff", relations.REPLACES),
        ("the port is 8000", "the port is now 9100", relations.REPLACES),
        ("always use npm", "always use pnpm", relations.REPLACES),
        ("use Redis for the cache", "use Memcached for the cache", relations.REPLACES),
        ("use tabs, not spaces", "use spaces, not tabs", relations.REPLACES),
        ("always lint before merging", "always lint after merging", relations.REPLACES),
        ("缓存用 Redis", "缓存改用 Memcached", relations.REPLACES),
        (
            "always run migrations before tests",
            "always run tests before migrations",
            relations.REPLACES,
        ),
        (
            "sales owns the invoice module",
            "finance owns the invoice module now",
            relations.REPLACES,
        ),
        ("always use ruff", "always use pnpm", None),
        ("always copy prod into staging", "always copy staging into prod", None),
        ("the database is read-only", "the database is in Frankfurt", None),
        ("always use hints for functions", "always use docstrings for functions", None),
        ("always run tests before a commit", "from now on run mypy before a commit", None),
        ("支付中台是核心系统", "支付中台是平台组负责的", None),
        ("the API port is 8000", "the admin port is 9100", None),
        ("worker 3 runs on port 80", "worker 7 runs on port 80", None),
        ("use Redis for the cache", "use Redis for the queue", None),
        ("use Redis for the cache", "don't use Redis for sessions", None),
        ("use ruff for linting", "also use mypy for linting", None),
    ],
)
def test_how_two_statements_relate(older, newer, relation):
    assert relations.between(claims.read(newer), claims.read(older)) == relation


@pytest.mark.parametrize("because", ["由于", "由於"])
def test_a_cause_is_found_in_either_script(because):
    [fact] = extract("為什麼部署失敗？", f"部署失敗是{because}資料庫連線池耗盡。")
    assert fact.type == "troubleshooting"
