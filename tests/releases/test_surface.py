"""All that a release offered to programs is still offered."""

import pytest

from tests.releases import surface
from tests.support import releases


@pytest.mark.anyio
async def test_the_released_surface_is_a_subset_of_todays(machine, monkeypatch, tmp_path_factory):
    releases.restore(machine)
    offered = {
        *surface.commands(),
        *surface.settings(monkeypatch),
        *surface.python_api(),
        *surface.json_fields(machine),
        *await surface.tools(machine),
        *surface.routes(machine),
    }
    # The next release's fixture is a copy of this file.
    (tmp_path_factory.getbasetemp() / "surface.txt").write_text(
        "".join(f"{line}\n" for line in sorted(offered))
    )
    released = (releases.FIRST / "surface.txt").read_text("utf-8").splitlines()
    assert [line for line in released if line not in offered] == []
