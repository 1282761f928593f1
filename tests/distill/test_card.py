from hypothesis import example, given
from hypothesis import strategies as st

from memlite_hooks.base.text.sizes import count_tokens
from memlite_hooks.distill import card, entities, importance, passages

PROMPT = "Can you find out why the nightly export fails with ConnectionResetError?"
RESPONSE = """Let me check the logs first.

Now I'll read `export_job.py` to understand the export.

The export fails because the pool drops idle sockets.

I changed `POOL_RECYCLE` to 280 seconds. All 41 tests pass.

Would you like me to commit the export fix?"""


def make(prompt, response, files=()):
    parts = passages.split("", prompt, response)
    return card.make(parts, entities.extract(parts, files))


def test_the_card_keeps_cause_outcome_and_identifiers_and_drops_narration():
    made = make(PROMPT, RESPONSE, ["jobs/export_job.py"])
    assert "nightly export fails" in made.core
    assert "because the pool drops" in made.context
    assert "POOL_RECYCLE" in made.context
    assert made.entities["ConnectionResetError"] == "error"
    assert made.entities["export_job.py"] == "file"
    assert made.tags
    assert not any(word in made.context for word in ("Let me", "I'll", "tests pass", "Would you"))


def test_a_chinese_exchange():
    made = make(
        "请问登录为什么很慢？",
        "让我先看一下日志。登录慢是因为缓存失效。已经把缓存换成了redis集群。要我提交吗？",
    )
    assert made.core == "登录为什么很慢？"
    assert "缓存失效" in made.context
    assert "redis" in made.context
    assert "让我" not in made.context


def test_the_request_is_found_after_a_paste():
    log = "\n".join(f"worker {n} heartbeat ok" for n in range(50))
    assert (
        make(f"```\n{log}\n```\nWhy does the scheduler stall?", "It waits on a lock.").core
        == "Why does the scheduler stall?"
    )


def test_importance_puts_fixes_and_rules_above_talk_and_chores_below_the_threshold():
    def score(prompt, response, files=()):
        return importance.score(passages.split("", prompt, response), files)

    talk = score("Which currency?", "Euros only.")
    assert score(PROMPT, RESPONSE, ["a.py"]) > talk >= 0.3
    assert score("Always use pnpm here.", "Noted.") > talk
    assert score("commit and push", "Committed as 1a2b3c4 and pushed to origin.") < 0.3


texts = st.lists(
    st.sampled_from([*RESPONSE.split(" "), "\n", "```", "缓存。", "| a |"]) | st.text(max_size=9)
).map(" ".join)


@given(texts, texts)
@example("Why does the nightly " + "ledger export " * 40 + "fail?", RESPONSE.replace(".", ",") * 9)
def test_any_card_is_small_and_passages_point_at_their_text(prompt, response):
    parts = passages.split("", prompt, response)
    assert parts or "export" not in prompt or "```" in prompt
    assert all((prompt + response)[part.start : part.end] == part.text for part in parts)
    made = card.make(parts, entities.extract(parts, []))
    assert count_tokens(made.core) <= 17
    assert count_tokens(made.context) <= 30
    assert 0 <= importance.score(parts, []) <= 1
