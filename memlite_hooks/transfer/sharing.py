"""What of a memory goes to the user's own target, and what to a team's."""

from memlite_hooks.base import limits
from memlite_hooks.base.settings import Settings
from memlite_hooks.base.text.sizes import keep_ends
from memlite_hooks.memory.masking import CARD_LISTS, CARD_TEXTS, Masker
from memlite_hooks.transfer.portable import PortableMemory

# Each device keeps these for itself, or works them out again.
UNSHARED = {
    "access_count": 0,
    "injection_count": 0,
    "last_accessed": None,
    "duplicate_of": None,
    "reverted_by": None,
    "decay_rate": 0.1,
    "seen_again": 0,
    "kin": None,
}
# What would tell colleagues of the exchange behind a fact, or is a matter of taste.
PERSONAL: dict[str, object] = {
    "source": None,
    "quote": "",
    "quotes": None,
    "seen_in": [],
    "session_id": "",
    "branch": "",
    "project_id": "team",
    "stands_alone": True,
    "from_team": True,
    "pinned": False,
    "muted": False,
    "pin_revision": 0,
    "mute_revision": 0,
}
ONLY_OF_TURNS: dict[str, object] = {
    "in_reply_to": "",
    "sender": "user",
    "parts": [],
    "files": [],
    "files_read": [],
    "card_only": False,
}
NO_CARD: dict[str, object] = dict.fromkeys(CARD_TEXTS, "") | {name: [] for name in CARD_LISTS}


def for_own_devices(memory: PortableMemory) -> PortableMemory:
    kind = "lesson" if memory.is_tentative else "memory"
    return memory.model_copy(update={**UNSHARED, "superseded_by": memory.replaced_by, "type": kind})


def for_team(fact: PortableMemory, settings: Settings, login_name: str) -> PortableMemory:
    fact = for_own_devices(fact)
    if settings.author and fact.author == login_name and not fact.from_team:
        fact.author = settings.author
    if not fact.rules_version:
        masked = Masker.for_others(settings).memory(fact)
        texts = {"prompt": masked.prompt, "response": masked.response, "triggers": masked.triggers}
        fact = fact.model_copy(update=NO_CARD | texts)
    return fact.model_copy(update=PERSONAL)


def from_team(fact: PortableMemory) -> PortableMemory:
    """Take of a colleague's record only what memlite would have sent: anyone can edit that file."""
    bounded = {
        "prompt": fact.prompt[: limits.LABEL_CHARS],
        "response": keep_ends(fact.response, limits.STORED_RESPONSE_CHARS),
        "superseded_by": fact.replaced_by,
    }
    return fact.model_copy(update=UNSHARED | PERSONAL | ONLY_OF_TURNS | bounded)
