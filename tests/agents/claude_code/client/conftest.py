import pytest

from tests.support import claude, npm


@pytest.fixture(scope="session")
def client(tmp_path_factory):
    return npm.claude_code(tmp_path_factory.mktemp("npm"))


@pytest.fixture
def session(client, machine, rule_cache):
    def run(prompts, replies, *args):
        options = {"home": machine.home, "project": machine.project, "client": client}
        result = claude.run(
            prompts, replies, args=args, env={"KF_RULE_CACHE_DIR": rule_cache}, **options
        )
        assert result.returncode == 0, result.stderr
        machine.settle()
        return result

    return run
