"""Find, add or merge the projects that arriving records name."""

from memlite_hooks.base.text.unicode import one_line
from memlite_hooks.memory.curation import projects as curation
from memlite_hooks.memory.ingest import Pipeline
from memlite_hooks.store import aliases, projects
from memlite_hooks.transfer.portable import GLOBAL, PortableProject


class Places:
    """Maps arriving projects to stored ones. `excluded` has the keys of those that stay out."""

    def __init__(self, pipeline: Pipeline) -> None:
        self.excluded: set[str] = set()
        self._db, self._pipeline = pipeline.db, pipeline

    def take(self, record: PortableProject) -> None:
        names = [*record.aliases.values(), *record.paths.values()]
        paths = [name.removeprefix("path:") for name in names if name.startswith("path:")]
        if any(map(self._pipeline.settings.excludes, paths)):
            self.excluded.update(record.aliases)
            return
        db, name = self._db, self.label(record.name)
        numbers = aliases.owners(db, record.aliases, portable=True)
        if not numbers and not any(alias.startswith("remote:") for alias in names):
            numbers = aliases.owners(db, [*record.aliases, *record.paths], portable=False)[:1]
        number = numbers[0] if numbers else aliases.add_project(db, name)
        for other in numbers[1:]:
            curation.absorb(self._pipeline, other, number)
        for given, portable in ((record.aliases, True), (record.paths, False)):
            readable = {key: self._alias(alias) for key, alias in given.items()}
            aliases.add(db, number, readable, portable=portable)
        if record.revision:
            aliases.rename(db, number, name, record.revision)

    def number(self, key: str, name: str) -> int:
        """Find or add a project by its key, as an export may be cut down to its memories."""
        if key == GLOBAL:
            return projects.GLOBAL
        if not aliases.owners(self._db, [key], portable=True):
            self.take(PortableProject(name=name[:200], aliases={key: ""}))
            aliases.mark_portable(self._db, key)
        return aliases.owners(self._db, [key], portable=True)[0]

    def label(self, text: str) -> str:
        return one_line(self._pipeline.masker.label(text))

    def _alias(self, alias: str) -> str:
        kind, colon, name = alias.partition(":")
        if kind == "inode" and name.replace("-", "").isdecimal():
            return alias
        return f"{self.label(kind)}{colon}{self.label(name)}"
