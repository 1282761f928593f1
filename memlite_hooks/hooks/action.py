"""A batch of tool calls, or a subagent's start: give the lessons that it calls up, if any."""

from memlite_hooks.agents.events import Event
from memlite_hooks.base.project import Project
from memlite_hooks.base.settings import Settings
from memlite_hooks.recall.lessons import triggered
from memlite_hooks.store import connection, projects


def handle(event: Event, project: Project, settings: Settings) -> None:
    if event.kind == "action" and not any(a.path or a.command or a.output for a in event.actions):
        return
    if not (db := connection.open_for_hook(settings.db_path)):
        return
    hits = []
    if event.kind == "action":
        if not connection.has_lessons(db):
            return
        hits = triggered.find(db, projects.reach(db, project), project, event.cwd, event.actions)
        if not hits:
            return
    # Most calls end above, and do without these imports.
    from memlite_hooks.hooks import teaching

    teaching.give(db, event, project, settings, hits)
