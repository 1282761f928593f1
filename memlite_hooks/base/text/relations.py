"""Whether one statement repeats another, replaces it, or can hold beside it.

In doubt they are left alone: two current facts do less harm than a true one that is hidden.
"""

from memlite_hooks.base.text.claims import Claim
from memlite_hooks.base.text.words import terms_of

REPEATS, REPLACES = "repeats", "replaces"
# A project picks one of each group, so naming another is a change even with no subject given.
RIVAL_WORDS = """
    npm pnpm yarn bun, pip uv poetry pipenv, jest vitest mocha, pytest unittest, maven gradle,
    webpack vite, eslint biome, flake8 ruff, black ruff, tabs spaces, single double,
    enable disable, english chinese, american british, 中文 英文
"""
RIVALS = [frozenset(terms_of(group)) for group in RIVAL_WORDS.split(",")]
# These replace each other only in a sentence that is otherwise the same.
ALTERNATIVE_WORDS = "monday tuesday wednesday thursday friday saturday sunday, main master develop"
ALTERNATIVES = [frozenset(terms_of(group)) for group in ALTERNATIVE_WORDS.split(",")]
OPPOSITE_DIRECTIONS = ({"before", "after"}, {"on", "off"})
LONGEST_VALUE = 3


def between(newer: Claim, older: Claim) -> str | None:
    if not newer.terms or not older.terms:
        return None
    if newer.terms == older.terms:
        return _with_the_same_terms(newer, older)
    if newer.adds:
        return None
    if newer.negated:
        # "Do not use Redis any more" ends every use of it, and "not for sessions" only that one.
        return REPLACES if not older.negated and _is_about(older, newer.terms) else None
    if older.negated:
        return REPLACES if not newer.subject and _is_about(newer, older.terms) else None
    changed = _rejects(newer, older) or _reassigns(newer, older) or _swaps(newer, older)
    return REPLACES if changed else None


def implies(stated: Claim, wanted: Claim) -> bool:
    """Whether a statement says all that another does, and perhaps more."""
    in_order = [term for term in stated.order if term in wanted.terms] == wanted.order
    covered = wanted.terms <= stated.terms and set(wanted.directions) <= set(stated.directions)
    agrees = wanted.negated == stated.negated and (in_order or not wanted.directions)
    return bool(wanted.terms) and covered and agrees


def related_terms(claim: Claim) -> frozenset[str]:
    """Return terms of which any statement that this one repeats or replaces holds at least one."""
    return claim.terms.union(claim.rejected, *(group for group in RIVALS if group & claim.terms))


def _with_the_same_terms(newer: Claim, older: Claim) -> str | None:
    same_parts = bool(newer.value) and (newer.subject, newer.value) == (older.subject, older.value)
    # "Before a commit, lint" only moves a clause of "lint before a commit".
    doubled = f" {' '.join(older.sequence * 2)} "
    rotated = len(newer.terms) > 2 and f" {' '.join(newer.sequence)} " in doubled
    if newer.order != older.order and not (same_parts or rotated):
        # "Tests before migrations" turns "migrations before tests" around.
        in_sequence = not {"before", "after"}.isdisjoint(newer.directions)
        alike = (newer.directions, newer.negated) == (older.directions, older.negated)
        return REPLACES if in_sequence and alike else None
    if newer.directions != older.directions:
        turned = set(newer.directions) ^ set(older.directions) in OPPOSITE_DIRECTIONS
        return REPLACES if turned and not (newer.negated or older.negated) else None
    return REPEATS if (newer.negated, newer.dates) == (older.negated, older.dates) else REPLACES


def _is_about(claim: Claim, terms: frozenset[str]) -> bool:
    is_its_value = bool(claim.value) and claim.value <= terms
    return terms <= claim.terms and (len(claim.terms) <= len(terms) + 1 or is_its_value)


def _rejects(newer: Claim, older: Claim) -> bool:
    """Whether the newer turns down what the older chose, as "pnpm instead of npm" does."""
    if not newer.rejected or not newer.rejected <= older.terms:
        return False
    if newer.subject and older.subject and newer.subject.isdisjoint(older.subject):
        return False
    same_matter = len(older.terms) <= 2 * LONGEST_VALUE and not newer.terms.isdisjoint(older.terms)
    return same_matter or _is_about(older, newer.rejected)


def _reassigns(newer: Claim, older: Claim) -> bool:
    """Whether a subject gets a new value of the same sort. "Read-only" and "in Paris" both hold."""
    values = (newer.value, older.value)
    if not newer.subject or newer.subject != older.subject or not all(values):
        return False
    if newer.value <= older.value or older.value <= newer.value:
        return False
    if all(any(term[0].isdigit() for term in value) for value in values):
        return len(newer.value ^ older.value) <= 2 * LONGEST_VALUE
    if all(claim.value <= claim.names for claim in (newer, older)):
        return True
    if newer.revises:
        return max(map(len, values)) <= (2 * LONGEST_VALUE if newer.chooses else 2)
    # Decisions exclude each other, and rules add up.
    one_each = max(map(len, values)) == 1
    return one_each and all(claim.chooses and not claim.is_standing for claim in (newer, older))


def _swaps(newer: Claim, older: Claim) -> bool:
    """Whether they are the same sentence with one thing exchanged for its like."""
    gained, lost = newer.terms - older.terms, older.terms - newer.terms
    on_topic = newer.revises and not (newer.subject and newer.subject != older.subject)
    if on_topic and any(gained & group and lost & group for group in RIVALS):
        return True
    if len(gained) != 1 or len(lost) != 1:
        return False
    if any(gained | lost <= group for group in RIVALS):
        return gained.isdisjoint(newer.subject)
    if len(newer.terms) < 2 or not gained.isdisjoint(newer.subject):
        return False
    if all(term[0].isdigit() for term in gained | lost):
        # In "worker 3 needs a lock" the number says which one, and not how much.
        return newer.order[-1] in gained or gained.isdisjoint(newer.order[:2])
    alternatives = any(gained | lost <= group for group in ALTERNATIVES)
    return alternatives or (newer.revises and len(newer.terms) > 2)
