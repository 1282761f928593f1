"""Which facts say much the same. Those of one kin share a name, the id that the first one had."""

from sqlite3 import Connection


def join(db: Connection, one: str, other: str) -> None:
    """Put a fact, with any kin that it has, into another's kin."""
    query = "select ifnull(kin, id) from memories where id = ?"
    [(old,)], [(new,)] = (db.execute(query, [fact]).fetchall() for fact in (one, other))
    query = "update memories set kin = ?1 where id in (?2, ?3) or kin = ?4"
    db.execute(query, [new, one, other, old])


def leave(db: Connection, fact_id: str) -> None:
    db.execute("update memories set kin = null where id = ?", [fact_id])
