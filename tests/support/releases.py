"""What each release left on a user's disk, put back on a test's machine."""

import gzip
import json

from tests.support.machine import FIXTURES, git

RELEASES = FIXTURES / "releases"
FIRST = RELEASES / "0.1.0"
FROZEN_HOME = "/home/dev"
HIDDEN_FOLDERS = ("memlite", "claude")


def restore(machine, release=FIRST):
    """Copy the frozen home, with its paths moved here, and work in its project `shop`."""
    for source in (path for path in (release / "home").rglob("*") if path.is_file()):
        top, *rest = source.relative_to(release / "home").parts
        target = machine.home.joinpath(f".{top}" if top in HIDDEN_FOLDERS else top, *rest)
        data = source.read_bytes()
        if source.suffix == ".gz":
            target, data = target.with_suffix(""), gzip.decompress(data)
        elif top in HIDDEN_FOLDERS:
            data = data.replace(FROZEN_HOME.encode(), machine.home.as_posix().encode())
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(data)
    machine.sql(
        "update sync_targets set address = replace(address, ?, ?)", FROZEN_HOME, str(machine.home)
    )
    for name in ("shop", "blog"):
        git("init", "-q", "-b", "main", machine.home / name)
        git(
            "-C", machine.home / name, "remote", "add", "origin", f"git@example.org:team/{name}.git"
        )
    machine.project = machine.home / "shop"


def records(jsonl):
    """An export's records, by type and id."""
    lines = map(json.loads, jsonl.splitlines())
    return {(line["type"], line.get("id") or line.get("name")): line for line in lines}


def frozen_records(release=FIRST):
    return records((release / "export.jsonl").read_text("utf-8"))
