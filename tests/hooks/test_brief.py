import pytest

from memlite_hooks.base.text.sizes import count_tokens
from tests.support.machine import ANSWER, QUESTION, git

RULE = "Always use pnpm, never npm."
SUBJECTS = "refunds coupons vouchers shipping billing taxes reviews wishlists".split()


def test_nothing_when_there_is_nothing(machine):
    assert machine.hook("SessionStart", source="startup") == {}
    machine.remember((RULE, "Understood."), cwd=machine.repository("other"), branch="main")
    machine.remember(("commit", "Committed the ledger changes."), branch="main")
    assert machine.hook("SessionStart", "s2", source="startup") == {}
    assert [(fact.response, fact.project) for fact in machine.facts()] == [(RULE, "other")]
    assert machine.log() == "", "a hook that fails is silent too"


def test_it_has_the_rules_and_where_this_branch_stopped(machine):
    machine.remember(("Always use npm.", "Understood."), days_ago=9)
    machine.remember((RULE, "Understood."), days_ago=8)
    machine.add("Never push to main", "--global")
    machine.remember(
        (QUESTION, f"{ANSWER}\n\nWant me to index refunds too?"), branch="main", days_ago=2
    )
    machine.remember(("Restyle the basket", "The basket now has two columns."), branch="basket")
    _, _, rule, everywhere, stop, _ = machine.start().split("\n")
    assert rule.endswith(f"Rule: {RULE}")
    assert everywhere.endswith("Rule: Never push to main")
    assert "no index" in stop
    assert stop.endswith("Want me to index refunds too?")
    git("checkout", "-q", "-b", "basket")
    assert "two columns" in machine.start()
    assert machine.start(env={"MEMLITE_RECALL": "false"}) == ""


@pytest.mark.parametrize(
    ("name", "text", "repeated"),
    [
        ("CLAUDE.md", "# Tools\r\n- Use **pnpm** for packages.\r\n", False),
        (".claude/rules/tools.md", "Always use pnpm.", False),
        ("AGENTS.md", "We use pnpm.", False),
        ("../home/.claude/CLAUDE.md", "Use pnpm", False),
        ("CLAUDE.md", "Never use pnpm.", True),
        ("CLAUDE.md", "Use npm instead of pnpm.", True),
        ("README.md", "Use pnpm.", True),
    ],
)
def test_a_rule_that_claude_md_states_is_left_out(machine, name, text, repeated):
    machine.add(RULE)
    machine.add(unstated := "Never deploy on Fridays.")
    (machine.project / "CLAUDE.local.md").write_text("See @AGENTS.md and @CLAUDE.local.md")
    (path := machine.project / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-16")
    brief = machine.start()
    assert (RULE in brief, unstated in brief) == (repeated, True)


def test_it_stays_within_400_tokens(machine):
    rules = [
        (f"Always review {a} with the {b} team first.", "OK.") for a in SUBJECTS for b in SUBJECTS
    ]
    machine.remember(*rules, ("Explain the ledger " * 99, "账本很长。" * 999), branch="main")
    brief = machine.start()
    assert 300 < count_tokens(brief) <= 400
    assert "stopped" in brief


def test_it_comes_once_for_each_context(machine):
    machine.remember((RULE, "Understood."))
    assert RULE in machine.start("s1")
    assert machine.start("s1") == "", "a second registration of the hook"
    assert machine.start("s1", "resume") == ""
    assert machine.ask("Do we use pnpm or npm?", "s1") == ""
    assert RULE in machine.ask("Do we use pnpm or npm?", "unbriefed")
    for _ in range(2):
        machine.hook("PreCompact")
        assert RULE in machine.start("s1", "compact")


def test_compaction_flushes_the_session_and_makes_it_recallable(machine):
    machine.transcript().turn(QUESTION, ANSWER)
    machine.hook("PreCompact")
    [own] = machine.memories()
    assert machine.ask(QUESTION, "s1") == ""
    machine.start("s1", "compact")
    assert f"[{own.id}]" in machine.ask(QUESTION, "s1")


def long_memories(machine):
    machine.remember(
        *(
            (f"How do {s} work?", " ".join(f"Step {n} of {s} writes `{s}_{n}`." for n in range(80)))
            for s in SUBJECTS
        )
    )


@pytest.mark.parametrize("budget", [0, 70, 150, 500, 900])
def test_a_prompts_budget_is_a_hard_limit(machine, budget):
    long_memories(machine)
    text = machine.ask("How do refunds work?", env={"MEMLITE_PROMPT_TOKENS": budget})
    assert 0.6 * budget <= count_tokens(text) <= budget


def test_a_sessions_budget_runs_out_with_one_notice_and_compaction_renews_it(machine):
    long_memories(machine)
    machine.configure("session_tokens = 1000")
    replies = [machine.hook("UserPromptSubmit", prompt=f"How do {s} work?") for s in SUBJECTS]
    texts = [r.get("hookSpecificOutput", {}).get("additionalContext", "") for r in replies]
    assert 800 < sum(map(count_tokens, texts)) <= 1_000
    [notice] = [reply["systemMessage"] for reply in replies if "systemMessage" in reply]
    assert "session_tokens" in notice
    assert texts[-1] == ""
    machine.start("s1", "compact")
    assert machine.ask(f"How do {SUBJECTS[-1]} work?", "s1")


def test_like_rules_are_all_given_and_a_projects_own_overrules_a_global_one(machine):
    rules = [
        f"Always ask before {verb} any table in production" for verb in ("dropping", "renaming")
    ]
    machine.remember(*((rule, "OK.") for rule in (*rules, "Always use pnpm")))
    machine.add("Always use yarn", "--global")
    brief = machine.start()
    assert [said in brief for said in (*rules, "pnpm", "yarn")] == [True, True, True, False]
