"""The schema, as numbered steps. A released step never changes: append another.

docs/storage.md describes the tables.
"""

import getpass
import secrets
import sqlite3
from collections.abc import Callable
from contextlib import closing

from sqlite_utils import Database

from memlite_hooks.base import files
from memlite_hooks.base.paths import StorePaths
from memlite_hooks.store import connection

FIRST_SCHEMA = """
create table meta (key text primary key, value text not null) without rowid;
create table projects (
  number integer primary key, name text not null, revision integer not null default 0
);
create table project_aliases (
  key text primary key, project integer not null, alias text not null, portable integer not null
) without rowid;
create table sessions (
  id text primary key, project integer not null,
  started_at integer not null, ended_at integer not null
);
create table memories (
  slot integer primary key, id text not null unique, kind text not null default 'episode',
  fact_type text, said_by text, source text, superseded_by text, duplicate_of text, quotes text,
  replaced_by text,
  session_id text not null, timestamp integer not null, importance_score real not null,
  access_count integer not null default 0, injection_count integer not null default 0,
  decay_rate real not null default 0.1, last_accessed integer,
  pinned integer not null default 0, muted integer not null default 0,
  edited integer not null default 0, card_only integer not null default 0,
  from_team integer not null default 0, first_line integer, last_line integer,
  revision integer not null default 0, pin_revision integer not null default 0,
  mute_revision integer not null default 0, state_revision integer not null default 0,
  updated_at integer not null, device text not null,
  author text not null, rules_version integer not null, source_size integer not null,
  branch text not null, exchange_core text not null, specific_context text not null,
  thematic_tags text not null, entities_extracted text not null, files text not null,
  in_reply_to text not null, prompt text not null, response text not null
);
create index recency on memories (
  timestamp, kind, importance_score, decay_rate, access_count, last_accessed, pinned, fact_type
);
create index recalled on memories (injection_count) where injection_count > 0;
create index facts on memories (slot, fact_type) where kind = 'fact';
create index branches on memories (branch, timestamp) where kind = 'episode';
create index sources on memories (source) where source is not null;
create index successors on memories (superseded_by) where superseded_by is not null;
create index duplicates on memories (duplicate_of) where duplicate_of is not null;
create index quotations on memories (quotes) where quotes is not null;
create table entities (
  number integer primary key, project integer not null, name text not null collate nocase,
  type text not null, mentions integer not null, unique (project, name)
);
create table mentions (
  slot integer not null, entity integer not null, primary key (slot, entity)
) without rowid;
create table injections (
  session_id text not null, memory text not null, timestamp integer not null,
  primary key (session_id, memory)
) without rowid;
create table tombstones (
  id text primary key, reason text not null, project integer, kind text,
  updated_at integer not null, device text not null
) without rowid;
create table pauses (scope text not null, started_at integer not null, ended_at integer);
create table transcripts (
  path text primary key, session_id text not null, launch_folder text not null,
  offset integer not null, turn text not null, size integer not null
) without rowid;
create table note_files (
  project integer not null, key text not null, stamp text not null, digest text not null,
  ids text not null, root text not null, primary key (project, key)
) without rowid;
create table sync_targets (
  number integer primary key, address text not null, folder text not null, project integer unique
);
create table sync_files (
  number integer primary key, target integer not null, name text not null, size integer not null,
  unique (target, name)
);
create table sync_items (
  target integer not null, type text not null, id text not null, file integer not null,
  text text not null, flags text not null,
  primary key (target, type, id, file, text, flags)
) without rowid;
create index sync_items_by_file on sync_items (file);
create table indexed (slot integer primary key, passages blob not null, terms text not null);
create virtual table keywords using fts5(
  terms, content=indexed, content_rowid=slot, detail=none, columnsize=0,
  tokenize="ascii tokenchars '.-+#_'"
);
create table term_counts (
  shelf integer not null, term text not null, memories integer not null,
  primary key (shelf, term)
) without rowid;
create table tallies (
  project integer not null, family text not null, name text not null, total integer not null,
  primary key (project, family, name)
) without rowid;
create table vector_blocks (block integer primary key, vectors blob not null);
create table model_tokens (token text primary key, vector blob not null) without rowid
"""


def _run(db: Database, script: str) -> None:
    # SQLite keeps each statement as it is written, and they all have to fit in the first page.
    for statement in script.split(";"):
        db.execute(" ".join(statement.split()).replace(", ", ",").replace("( ", "("))


def first_schema(db: Database) -> None:
    _run(db, FIRST_SCHEMA)
    db.table("memories").create_index(["session_id", "timestamp"])
    db.table("projects").insert({"number": 0, "name": "global"})
    connection.set_meta(db.conn, device=secrets.token_hex(6), author=_login_name())


def origin_of_facts(db: Database) -> None:
    db.table("memories").add_column("origin", str)
    db.execute(
        "update memories set origin = case when source is not null or not edited then 'rule' "
        "when said_by = 'assistant' then 'model' else 'user' end where kind = 'fact'"
    )


REVIEW_SCHEMA = """
create index reversals on memories (reverted_by) where reverted_by is not null;
create table merges (
  project integer not null, branch text not null, merged_until integer not null,
  primary key (project, branch)
) without rowid;
create table lost_files (
  project integer not null, path text not null, moved_to text not null,
  primary key (project, path)
) without rowid;
create table nested_projects (
  folder text not null, project integer not null, primary key (folder, project)
) without rowid;
create table marks (id text not null, mark text not null, primary key (id, mark)) without rowid;
create table wrappers (
  edge text not null, line text not null, size integer not null, example text not null,
  primary key (edge, line)
) without rowid
"""


def parts_of_turns(db: Database) -> None:
    memories = db.table("memories")
    memories.add_column("sender", str, not_null_default="user")
    memories.add_column("reverted_by", str)
    for name in ("parts", "files_read"):
        memories.add_column(name, str, not_null_default="[]")
    _run(db, REVIEW_SCHEMA)
    # The next sync reads every file again, for the fields that the older release passed over.
    for name in ("sync_files", "sync_items"):
        db.execute(f"delete from {name}")


LESSON_SCHEMA = """
alter table memories add triggers text not null default '{}';
alter table memories add quote text not null default '';
alter table memories add standing integer;
alter table memories add seen_in text not null default '[]';
alter table memories add kin text;
alter table memories add misses integer not null default 0;
create index kindred on memories (kin, session_id) where kin is not null;
create table triggers (
  project integer, key text, slot integer, primary key (project, key, slot)
) without rowid;
create index triggers_by_slot on triggers (slot)
"""


def lessons(db: Database) -> None:
    _run(db, LESSON_SCHEMA)
    db.execute("insert into meta select 'relearn', '' from memories limit 1")
    # As in the step before, the next sync reads every file again.
    for name in ("sync_files", "sync_items"):
        db.execute(f"delete from {name}")


AGENT_SCHEMA = """
alter table memories add agent text not null default 'claude-code';
alter table transcripts add agent text not null default 'claude-code';
update memories set agent = '' where kind != 'episode' and source is null;
delete from sync_files;
delete from sync_items
"""


def agents(db: Database) -> None:
    _run(db, AGENT_SCHEMA)


STEPS: list[Callable[[Database], None]] = [
    first_schema,
    origin_of_facts,
    parts_of_turns,
    lessons,
    agents,
]


def migrate(db: sqlite3.Connection, path: str) -> None:
    """Apply the missing steps, all or none, after copying the file as it was."""
    with connection.Transaction(db):
        # Another process may have migrated while this one waited for the lock.
        version = connection.stored_version(db, path)
        if 0 < version < len(STEPS):
            _back_up(path, StorePaths(path).backup(version))
        for step in STEPS[version:]:
            step(Database(db, execute_plugins=False))
        db.execute(f"pragma application_id = {connection.APPLICATION_ID}")
        db.execute(f"pragma user_version = {len(STEPS)}")


def _back_up(path: str, copy: str) -> None:
    files.remove(copy)
    files.create_new(copy)
    with closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(copy)) as target:
        source.backup(target)


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError, ImportError):
        return ""
