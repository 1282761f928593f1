import pytest

from tests.support.scribe import Scribe


@pytest.fixture
def scribe(machine):
    """A scripted note-taker, named in the config file."""
    made = Scribe(machine.root / "scribe")
    machine.configure(made.setting)
    yield made
    made.release()


@pytest.fixture
def noted(machine):
    """Lists the note-taker's lessons that still hold."""
    return lambda: [fact for fact in machine.facts() if fact.origin == "model"]
