"""What recall knows of the context that it is adding to."""

from collections.abc import Collection, Mapping

from memlite_hooks.base.settings import Settings
from memlite_hooks.recall.frame import FRAME_TOKENS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memlite_hooks.recall.lessons.lesson import Lesson
    from memlite_hooks.recall.ranking import Candidate
    from memlite_hooks.store.sidecars.state import SessionState

# From this share of a session's budget on, only the strongest matches are given.
NEARLY_SPENT = 0.8


class Session:
    """A context. It holds these ids, and the session's own turns from the time `since` on."""

    def __init__(
        self, session_id: str = "", since: int = 0, held: Collection[str] = (), spent: float = 0
    ) -> None:
        self.id = session_id
        self.since = since
        self.held = frozenset(held)
        self.spent = spent
        # How many prompts it has had, and how well each memory or session has matched them.
        self.turns = 0
        self.topic: Mapping[str, float] = {}

    @classmethod
    def of(cls, session_id: str, state: "SessionState") -> "Session":
        session = cls(session_id, state.context_since, state.held, state.spent)
        session.turns, session.topic = state.turns, state.topic
        return session

    def holds(self, memory: "Candidate | Lesson") -> bool:
        is_own = self.id and memory.session_id == self.id and memory.timestamp >= self.since
        return bool(is_own or memory.id in self.held)

    def room(self, settings: Settings, most: float) -> float:
        """Give the tokens that one injection may have, with its frame."""
        return min(most, settings.session_tokens - self.spent) if settings.max_injections else 0

    def is_nearly_spent(self, settings: Settings) -> bool:
        has_no_room = settings.session_tokens - self.spent < 2 * FRAME_TOKENS
        is_mostly_spent = self.spent >= NEARLY_SPENT * settings.session_tokens
        return self.spent > 0 and (is_mostly_spent or has_no_room)
