"""Facts replace each other, and what was replaced is never injected as current."""

from tests.support.machine import ANSWER, QUESTION

OLD, NEW = "Use Redis for the session cache.", "Use Memcached for the session cache."
ASKED = "What do we use for the session cache?"


def lines(text):
    return [line for line in text.split("\n") if line.startswith("[")]


def test_a_fact_names_its_source_and_is_the_same_on_every_machine(machine):
    machine.transcript().turn(QUESTION, ANSWER, "t1")
    machine.run("import")
    [episode], [fact] = machine.memories(), machine.facts()
    assert (fact.source, fact.timestamp, fact.session_id) == (episode.id, episode.timestamp, "s1")
    elsewhere = {"MEMLITE_DB_PATH": machine.root / "other.db"}
    machine.run("import", **elsewhere)
    exported = machine.json("export", "--format", "json", **elsewhere)["memories"]
    assert [memory["id"] for memory in exported] == [episode.id, fact.id]
    assert machine.search("invoice export") == [episode.id]
    assert machine.search("invoice export", "--scope", "facts") == [fact.id]


def test_a_turn_that_grows_keeps_one_set_of_facts(machine):
    transcript = machine.transcript().prompt(f"Always use pnpm. {QUESTION}")
    transcript.say("The export timed out because the disk was slow.")
    machine.run("import")
    transcript.say(ANSWER)
    machine.run("import")
    rule, trouble = machine.memories("fact")
    assert (rule.response, "no index" in trouble.response) == ("Always use pnpm.", True)
    assert machine.index_agrees()


def test_the_newer_supersedes_the_older_in_whichever_order_they_arrive(machine):
    machine.remember((NEW, "Understood."), days_ago=1)
    machine.remember((OLD, "Understood."), days_ago=5)
    old, new = machine.memories("fact")
    assert (old.response, old.superseded_by, new.superseded_by) == (OLD, new.id, None)
    current = machine.run("knowledge").stdout
    assert ("Memcached" in current, "Redis" in current) == (True, False)
    assert f"superseded by [{new.id}]" in machine.run("knowledge", "--history").stdout
    assert machine.search("Redis session cache", "--scope", "facts") == [new.id, old.id]


def test_the_old_one_is_marked_and_follows_its_successor_until_it_is_retired(machine):
    machine.remember((OLD, "Understood."), days_ago=5)
    machine.remember((NEW, "Understood."), days_ago=1)
    prompt = "Do we use Redis for the session cache?"
    first, second = lines(machine.ask(prompt))
    assert "Memcached" in first
    assert "(superseded on " in second
    [alone] = lines(machine.ask(prompt, env={"MEMLITE_MAX_INJECTIONS": 1}))
    assert ("Memcached" in alone, "Redis" in alone) == (True, False)
    assert machine.json("consolidate", "--json")["retired"] == 1
    [only] = lines(machine.ask(prompt))
    assert "Memcached" in only
    assert len(machine.memories()) == 2


def test_a_change_back_is_current_and_rewordings_are_one_fact(machine):
    for days, said in enumerate([OLD, NEW, OLD, "We use Redis for the session cache"]):
        machine.remember((said, "Understood."), days_ago=10 - days)
    [fact] = machine.json("knowledge", "--json")
    assert (fact["response"], len(fact["sources"])) == ("We use Redis for the session cache", 2)
    assert "Redis" in lines(machine.ask(ASKED))[0]
    assert machine.index_agrees()


def test_neither_the_assistant_nor_another_project_overrules_the_user(machine):
    machine.remember((OLD, "Understood."), days_ago=5)
    reply = "We decided to use Memcached for the session cache."
    machine.remember(("Go on with the rollout", reply))
    machine.remember((NEW, "Understood."), cwd=machine.repository("other"))
    assert [fact.response for fact in machine.facts()] == [OLD, reply, NEW]


def test_what_was_wrongly_superseded_can_be_restored(machine):
    machine.remember((OLD, "Understood."), (NEW, "Understood."))
    machine.run("consolidate")
    assert [fact.response for fact in machine.facts()] == [NEW]
    assert machine.memories()[0].superseded_by
    machine.run("edit", machine.memories("fact")[0].id, "--restore")
    machine.run("consolidate")
    assert [fact.response for fact in machine.facts()] == [OLD, NEW]
    assert not any(memory.superseded_by for memory in machine.memories())


def test_an_injection_says_which_day_was_meant(machine):
    machine.remember(("Remember: the release freeze starts next Friday.", "Noted."), days_ago=20)
    [fact] = machine.facts()
    assert "next Friday (2" in fact.response
    assert fact.response in machine.ask("When does the release freeze start?")
