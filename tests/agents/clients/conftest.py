from pathlib import Path

import pytest

from tests.support import clients, npm


@pytest.fixture(scope="session")
def programs(pytestconfig, tmp_path_factory):
    if not pytestconfig.getoption("--all-clients"):
        pytest.skip("--all-clients runs Codex, Gemini CLI and OpenCode, which take 1 GB")
    return npm.install(Path(__file__).parent, tmp_path_factory.mktemp("npm"))


@pytest.fixture(scope="session")
def claude_code(programs, tmp_path_factory):
    return npm.claude_code(tmp_path_factory.mktemp("npm"))


@pytest.fixture(params=[clients.Codex, clients.Gemini, clients.OpenCode], ids=lambda c: c.name)
def client(request, programs, machine):
    return request.param(programs, machine)
