"""Drive the real Codex, Gemini CLI and OpenCode, each with an environment built from nothing."""

import json
import os
import shutil
from typing import ClassVar

from tests.support import confined
from tests.support.claude import tool
from tests.support.mock_models import URL

KEY = "dummy-key-for-the-mock-model"
NODE = shutil.which("node")


class Client:
    def __init__(self, programs, machine):
        self.program = programs / self.name
        self.machine = machine
        self.home = machine.home

    def install(self):
        return self.machine.run("install", "--agent", self.name, "--yes").stdout

    def cli(self, arguments, script=(), env=None, **options):
        (scratch := self.home / "tmp").mkdir(exist_ok=True)
        common = {"HOME": self.home, "TMPDIR": scratch, "XDG_RUNTIME_DIR": scratch}
        common |= {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "SHELL": "/bin/bash"}
        common |= {
            "PWD": self.machine.project,
            "KF_RULE_CACHE_DIR": os.environ["KF_RULE_CACHE_DIR"],
        }
        command = [*self.launcher(), *arguments]
        env = common | self.variables() | (env or {})
        return confined.run(command, script, cwd=self.machine.project, env=env, **options)

    def turn(self, prompt, *script, resume=None, env=None, status=0):
        """Run one headless turn, and wait until the worker has done with it."""
        arguments, stdin = self.headless(prompt, resume)
        result = self.cli(arguments, script, env, stdin=stdin)
        assert status in (None, result.returncode), result.stdout + result.stderr
        ids = (event.get(self.session_field) for event in result.events)
        result.session = next(filter(None, ids), None)
        self.machine.settle()
        return result


class Codex(Client):
    name, speaker, session_field, instructions = "codex", "Codex", "thread_id", "AGENTS.md"
    # Given on the command line, so that config.toml is left to the code under test.
    SETTINGS = (
        'model_provider="mock"',
        f'model_providers.mock={{name="mock",base_url="{URL}/v1",wire_api="responses",'
        'env_key="MOCK_API_KEY",request_max_retries=0,stream_max_retries=0}',
        "check_for_update_on_startup=false",
        "analytics.enabled=false",
        "feedback.enabled=false",
        'otel.metrics_exporter="none"',
        "features.daemon_auto_start=false",
        "features.daemon_updates=false",
        "features.remote_plugin=false",
        "features.apps=false",
        'approval_policy="never"',
    )
    # The first turn would not wait for the server.
    WITH_SERVER = (
        "mcp_servers.memlite.required=true",
        "mcp_servers.memlite.startup_timeout_sec=60",
        'mcp_servers.memlite.default_tools_approval_mode="approve"',
    )

    def launcher(self):
        settings = self.home / ".codex" / "config.toml"
        has_server = settings.exists() and "mcp_servers.memlite" in settings.read_text()
        given = (*self.SETTINGS, *(self.WITH_SERVER if has_server else ()))
        return [NODE, self.program, *(word for value in given for word in ("-c", value))]

    def variables(self):
        return {"MOCK_API_KEY": KEY}

    def headless(self, prompt, resume):
        flags = ["exec", "--json", "--sandbox", "workspace-write"]
        return [*flags, *(["resume", resume] if resume else []), "--", prompt], ""

    def install(self):
        printed = super().install()
        self.trust_hooks()
        return printed

    def hooks(self):
        return self._ask("hooks/list", {"cwds": [str(self.machine.project)]})["data"][0]["hooks"]

    def trust_hooks(self):
        """Stand in for the user's review, in this scratch home."""
        state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in self.hooks()}
        edit = {"keyPath": "hooks.state", "value": state, "mergeStrategy": "upsert"}
        self._ask("config/batchWrite", {"edits": [edit]})

    def _ask(self, method, params):
        hello = {"clientInfo": {"name": "test", "version": "0"}}
        messages = [
            {"id": 1, "method": "initialize", "params": hello},
            {"method": "initialized"},
            {"id": "last", "method": method, "params": params},
        ]
        stdin = "".join(f"{json.dumps(message)}\n" for message in messages)
        result = self.cli(["app-server"], stdin=stdin, until='"id":"last"')
        return next(event for event in result.events if event.get("id") == "last")["result"]

    def shell(self, command):
        return tool("exec_command", cmd=command)

    def read(self, path):
        return self.shell(f"cat {path}")

    def write(self, path, line):
        patch = f"*** Begin Patch\n*** Add File: {path}\n+{line}\n*** End Patch"
        return tool("apply_patch", patch=patch)

    def mcp(self, name, **arguments):
        return tool(f"mcp__memlite__{name}", **arguments)


class Gemini(Client):
    name, speaker, session_field, instructions = "gemini", "Gemini", "session_id", "GEMINI.md"
    SETTINGS: ClassVar = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    }

    def launcher(self):
        """The client has no flags for its settings, so they join the user's."""
        path = self.home / ".gemini" / "settings.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | self.SETTINGS))
        return [NODE, self.program]

    def variables(self):
        return {
            "GEMINI_API_KEY": KEY,
            "GOOGLE_GEMINI_BASE_URL": URL,
            "GEMINI_MODEL": "gemini-2.5-pro",
            # A file that does not exist, so that the machine's own are not read.
            "GEMINI_CLI_SYSTEM_DEFAULTS_PATH": self.home / "system.json",
            "GEMINI_CLI_SYSTEM_SETTINGS_PATH": self.home / "system.json",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_CLI_NO_RELAUNCH": "true",
            "GEMINI_FORCE_FILE_STORAGE": "true",
            "GEMINI_TELEMETRY_ENABLED": "false",
        }

    def headless(self, prompt, resume):
        flags = ["--output-format", "stream-json", "--approval-mode", "yolo"]
        return [*flags, *(["--resume", resume] if resume else []), f"--prompt={prompt}"], ""

    def shell(self, command):
        return tool("run_shell_command", command=command)

    def read(self, path):
        return tool("read_file", file_path=path)

    def write(self, path, line):
        return tool("write_file", file_path=path, content=f"{line}\n")

    def mcp(self, name, **arguments):
        return tool(f"mcp_memlite_{name}", **arguments)


class OpenCode(Client):
    name, speaker, session_field, instructions = "opencode", "OpenCode", "sessionID", "AGENTS.md"
    # Given in a variable, so that opencode.json is left to the code under test.
    SETTINGS: ClassVar = {
        "model": "mock/model",
        "enabled_providers": ["mock"],
        "provider": {
            "mock": {
                "npm": "@ai-sdk/openai-compatible",
                "options": {"baseURL": f"{URL}/v1", "apiKey": KEY},
                "models": {"model": {"limit": {"context": 200_000, "output": 8_000}}},
            }
        },
        "autoupdate": False,
        "share": "disabled",
        "lsp": False,
        "formatter": False,
    }

    def launcher(self):
        return [self.program]

    def variables(self):
        off = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
        return {
            "OPENCODE_CONFIG_CONTENT": json.dumps(self.SETTINGS),
            **{f"OPENCODE_DISABLE_{name}": "1" for name in off},
            # The client tries to fetch a package for plugins at its start. Let that fail at once.
            "npm_config_offline": "true",
        }

    def headless(self, prompt, resume):
        # An argument that has spaces would be stored inside quotation marks.
        return ["run", "--format", "json", *(["--session", resume] if resume else [])], prompt

    def shell(self, command):
        return tool("bash", command=command, description="Run it")

    def read(self, path):
        return tool("read", filePath=path)

    def write(self, path, line):
        return tool("write", filePath=path, content=f"{line}\n")

    def mcp(self, name, **arguments):
        return tool(f"memlite_{name}", **arguments)
