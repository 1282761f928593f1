"""One request: its project, its parameters, and the links and templates that answer it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from sqlite3 import Connection
from typing import Any, TypeVar
from urllib.parse import urlencode

import jinja2
from markupsafe import Markup, escape
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from memlite_hooks.app.access import Access
from memlite_hooks.base import clock
from memlite_hooks.base.errors import InputError
from memlite_hooks.base.text import speakers
from memlite_hooks.base.text.unicode import clean
from memlite_hooks.recall import strength
from memlite_hooks.store import projects, statistics

ALL = "all"
LAST_PAGE = 10_000
Item = TypeVar("Item")


class NotFound(InputError):
    pass


def with_code(text: str) -> Markup:
    """Escape text, and set its `code` apart. No other markup of a memory's is ever followed."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(text))))


TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("memlite_hooks.app.web"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters |= {"day": clock.local, "code": with_code, "number": "{:,}".format}
TEMPLATES.globals |= {"strength": strength, "speakers": speakers}


class Page:
    db: Connection

    def __init__(
        self, access: Access, request: Request, token: str, form: dict[str, str], opened: set[str]
    ) -> None:
        self.access = access
        self.settings = access.settings
        self.form = form
        self.opened = opened  # the memories that already count as used in this run
        self.now = clock.now()
        self.token = token
        self.path = request.url.path
        self.id = clean(request.path_params.get("id", ""))
        self.given = {name: clean(value).strip() for name, value in request.query_params.items()}
        self.projects: dict[str, str] = {}
        self.project = ALL
        self.scope: list[int] = []

    @contextmanager
    def reading(self) -> Iterator[None]:
        with self.access.reading() as self.db:
            self.projects = {str(n): name for n, name, _ in statistics.projects(self.db)}
            current = self.access.project and projects.find(self.db, self.access.project)
            wanted = self.given.get("project") or str(current)
            self.project = wanted if wanted in self.projects else ALL
            every = projects.scope(self.db, None)
            self.scope = every if self.project == ALL else [int(self.project), projects.GLOBAL]
            yield

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        # A snapshot that is still open would keep deleted text alive.
        self.db.rollback()
        with self.access.writing() as db:
            yield db

    def link(self, path: str, /, **parameters: object) -> str:
        given = {name: value for name, value in parameters.items() if value not in (None, "")}
        return f"{path}?{urlencode({**given, 'project': self.project, 'token': self.token})}"

    def again(self, /, **changes: object) -> str:
        """Link to this page, with some parameters changed."""
        kept = {name: value for name, value in self.given.items() if name != "done"}
        return self.link(self.path, **kept | changes)

    def in_project(self, project: str, section: str) -> str:
        """Link to a section's page for another project, filtered as it is now."""
        filters = self.given if self.path == section else {}
        kept = {name: value for name, value in filters.items() if name not in ("page", "done")}
        return f"{section}?{urlencode({**kept, 'project': project, 'token': self.token})}"

    @property
    def number(self) -> int:
        text = self.given.get("page", "")
        return min(LAST_PAGE, max(1, int(text))) if text.isdecimal() and len(text) < 9 else 1

    def offset(self, size: int) -> int:
        return (self.number - 1) * size

    def window(self, items: Iterable[Item], size: int) -> Iterator[Item]:
        """Take this page's items, and one more to tell whether there is a next page."""
        return islice(items, self.offset(size), self.offset(size) + size + 1)

    def paged(self, template: str, items: Sequence[Any], size: int, **values: Any) -> Response:
        """Render one page of a list. `items` has one more than `size` if there is a next page."""
        return self.render(template, items=items[:size], has_more=len(items) > size, **values)

    def render(self, template: str, status: int = 200, **values: Any) -> Response:
        html = TEMPLATES.get_template(f"{template}.html").render(page=self, **values)
        return HTMLResponse(html, status)

    def redirect(self, path: str, **parameters: object) -> Response:
        return RedirectResponse(self.link(path, **parameters), 303)
