"""What the buttons do: the same as the commands."""

from starlette.responses import Response

from memlite_hooks.app.web import memory_views
from memlite_hooks.app.web.page import Page
from memlite_hooks.base.errors import InputError
from memlite_hooks.memory.capture import purging
from memlite_hooks.memory.curation import editing, forgetting


def pin(page: Page) -> Response:
    memory = memory_views.named(page)
    wanted = bool(page.form.get("on"))
    with page.writing() as db:
        editing.pin(db, page.settings, [memory.id], wanted, page.now)
    return page.redirect(f"/memory/{memory.id}", done="pinned" if wanted else "unpinned")


def mute(page: Page) -> Response:
    memory = memory_views.named(page)
    wanted = bool(page.form.get("on"))
    with page.writing() as db:
        editing.mute(db, [memory.id], wanted, page.now)
    return page.redirect(f"/memory/{memory.id}", done="muted" if wanted else "unmuted")


def edit(page: Page) -> Response:
    old = memory_views.named(page)
    form = page.form
    try:
        with page.writing() as db:
            new = editing.edit(
                db,
                page.settings,
                old.id,
                page.now,
                # An exchange that has no answer can still be given another importance.
                text=form.get("text") if old.response or form.get("text") else None,
                title=form.get("title"),
                fact_type=form.get("type"),
                importance=_number(form.get("importance", "")),
            )
            if new.texts != old.texts:
                purging.purge(db, page.settings)
    except InputError as error:
        return memory_views.edit_form(page, str(error))
    return page.redirect(f"/memory/{old.id}", done="saved")


def forget(page: Page) -> Response:
    memory = memory_views.named(page)
    with page.writing() as db:
        forgetting.by_id(db, page.settings, [memory.id], page.now)
    return page.redirect("/", done="forgotten")


def _number(text: str) -> float | None:
    try:
        return float(text.replace(",", ".")) if text.strip() else None
    except ValueError:
        raise InputError("The importance must be a number from 0 to 1.") from None
