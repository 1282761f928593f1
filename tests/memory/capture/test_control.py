"""What is said while memlite is off stays out, whatever reads the transcript later."""

import pytest

from tests.support.machine import ANSWER, QUESTION

HIDDEN = ("What is the codename of the merger?", "The merger is called quokkafjord.")


def live_turn(machine, pair, key, session="s1", **options):
    machine.ask(pair[0], session, key, **options)
    machine.transcript(session, options.get("cwd")).turn(*pair, key)
    machine.stop(pair[1], session, key, **options)


def assert_only_the_open_turn_is_ever_stored(machine):
    live_turn(machine, (QUESTION, ANSWER), "open")
    machine.hook("SessionEnd")
    machine.settle()
    machine.run("import")
    assert [memory.prompt for memory in machine.memories()] == [QUESTION]
    assert machine.files_holding("quokkafjord") == []


@pytest.mark.parametrize("variable", ["MEMLITE_ENABLED", "MEMLITE_CAPTURE"])
def test_turns_made_while_switched_off(machine, variable):
    live_turn(machine, HIDDEN, "hidden", env={variable: "false"})
    assert not machine.store.exists()
    assert (
        "Skipped 1: made while memlite was paused or off"
        in machine.run("import", "--dry-run").stdout
    )
    assert_only_the_open_turn_is_ever_stored(machine)


def test_a_disabled_turn_from_a_client_without_prompt_ids(machine):
    machine.transcript("old").add("user", HIDDEN[0]).say(HIDDEN[1])
    machine.hook("UserPromptSubmit", "old", prompt=HIDDEN[0], env={"MEMLITE_ENABLED": "0"})
    assert_only_the_open_turn_is_ever_stored(machine)


@pytest.mark.parametrize("flags", [[], ["--all-projects"]])
def test_turns_made_while_paused(machine, flags):
    machine.run("pause", *flags)
    live_turn(machine, HIDDEN, "hidden")
    machine.transcript("no-hooks").turn(*HIDDEN)
    assert "Imported 0 exchanges" in machine.run("import").stdout
    assert "Resumed" in machine.run("resume", *flags).stdout
    assert_only_the_open_turn_is_ever_stored(machine)


def test_a_pause_in_the_middle_of_a_turn(machine):
    machine.ask(HIDDEN[0], "s1", "hidden")
    machine.transcript().turn(*HIDDEN, "hidden")
    machine.run("pause")
    machine.stop(HIDDEN[1], turn="hidden")
    machine.run("resume")
    assert_only_the_open_turn_is_ever_stored(machine)


def test_a_pause_is_for_one_project_and_stops_injection(machine):
    other = machine.repository("other")
    machine.remember((QUESTION, ANSWER))
    machine.remember((QUESTION, ANSWER), cwd=other)
    machine.run("pause")
    assert not machine.ask(QUESTION)
    assert machine.ask(QUESTION, cwd=other)
    machine.run("pause", "--all-projects")
    assert not machine.ask(QUESTION, cwd=other)
    assert "resume --all-projects" in machine.run("resume", status=1).stderr
    machine.run("resume", "--all-projects")
    assert machine.ask(QUESTION)


@pytest.mark.parametrize("rule", ["clients", "cli*/acme"])
def test_excluded_paths(machine, rule):
    machine.configure(f"exclude_paths = ['{machine.root / rule}']")
    live_turn(machine, HIDDEN, "hidden", "s2", cwd=machine.repository("clients/acme"))
    assert "Skipped 1: in an excluded path" in machine.run("import").stdout
    assert_only_the_open_turn_is_ever_stored(machine)


def test_capture_and_recall_switch_separately(machine):
    machine.turn(env={"MEMLITE_RECALL": "off"})
    machine.settle()
    assert not machine.ask(QUESTION, env={"MEMLITE_RECALL": "off"})
    assert machine.ask(QUESTION, env={"MEMLITE_CAPTURE": "off"})


def test_unreadable_privacy_rules_hold_capture_until_they_are_corrected(machine):
    machine.configure("redact_patterns = ['quokka\\w+'")
    assert "doctor" in machine.hook("SessionStart")["systemMessage"]
    live_turn(machine, HIDDEN, "held")
    assert machine.memories() == []
    machine.configure("redact_patterns = ['quokka\\w+']")
    machine.hook("SessionEnd")
    assert [m.response for m in machine.memories()] == ["The merger is called [REDACTED:custom]."]


def test_a_rule_added_later_binds_what_was_left_waiting(machine):
    machine.ask(QUESTION, "s1", "interrupted")
    machine.ask(QUESTION, "s2", "interrupted too", cwd=(other := machine.repository("other")))
    machine.configure(f"exclude_paths = ['*/{machine.project.name}']")
    machine.transcript().turn(*HIDDEN)
    machine.transcript("s2", other).turn(QUESTION, ANSWER)
    machine.hook("SessionEnd", "other", cwd=other)
    assert [memory.session_id for memory in machine.memories()] == ["s2"]


def test_an_excluded_turn_stays_out_after_its_rule_is_gone(machine):
    machine.configure(f"exclude_paths = ['{machine.project}']")
    live_turn(machine, HIDDEN, "hidden")
    machine.configure("")
    assert_only_the_open_turn_is_ever_stored(machine)


def test_a_pause_follows_the_session_through_folders(machine):
    (inside := machine.root / "notes" / "drafts").mkdir(parents=True)
    launched = {"CLAUDE_PROJECT_DIR": inside.parent}
    machine.remember((QUESTION, ANSWER), cwd=inside.parent)
    assert "Paused in notes" in machine.run("pause", cwd=inside).stdout
    live_turn(machine, HIDDEN, "a", cwd=inside, env=launched)
    live_turn(machine, HIDDEN, "b", cwd=machine.repository("notes/vendor"), env=launched)
    assert len(machine.memories()) == 1


def test_a_pause_during_a_turn_that_is_then_interrupted(machine):
    transcript = machine.transcript().prompt(QUESTION)
    machine.run("pause")
    transcript.say(HIDDEN[1], None).interrupt()
    machine.run("resume")
    assert_only_the_open_turn_is_ever_stored(machine)


@pytest.mark.parametrize("text", ["enabled = False", "enabled = false\nmax_injections = = 2"])
def test_a_slip_in_the_config_does_not_switch_it_back_on(machine, text):
    machine.configure(text)
    live_turn(machine, HIDDEN, "hidden")
    machine.configure("enabled = false")
    machine.hook("SessionEnd")
    machine.configure("")
    assert_only_the_open_turn_is_ever_stored(machine)


def test_a_session_that_is_off_stays_out_of_the_store_that_a_broken_file_names(machine):
    machine.configure("db_path = 'work.db'\nnotify = = true")
    live_turn(machine, HIDDEN, "hidden", env={"MEMLITE_ENABLED": "false"})
    machine.configure("db_path = 'work.db'")
    assert "Skipped 1: made while memlite was paused" in machine.run("import").stdout
    assert machine.files_holding("quokkafjord") == []


@pytest.mark.parametrize("text", ["exclude_path = ['/']", "[privacy]\nexclude_paths = ['/']"])
def test_a_misspelt_privacy_setting_holds_capture(machine, text):
    machine.configure(text)
    live_turn(machine, HIDDEN, "hidden")
    assert machine.memories() == []
    assert list((machine.folder / "held").iterdir())


def test_a_torn_pause_file_still_pauses(machine):
    machine.run("pause")
    (machine.folder / "memories.paused.json").write_text("{")
    live_turn(machine, HIDDEN, "hidden")
    machine.run("resume", "--all-projects")
    assert_only_the_open_turn_is_ever_stored(machine)


def test_yes_never_quotes_across_a_hidden_turn(machine):
    live_turn(machine, (QUESTION, "Shall I drop the production ledger table?"), "a")
    live_turn(machine, HIDDEN, "hidden", env={"MEMLITE_ENABLED": "0"})
    live_turn(machine, ("yes", "The press release is drafted."), "c")
    assert [memory.in_reply_to for memory in machine.memories()] == ["", ""]
