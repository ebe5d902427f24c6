"""The real coding agents, each set up as its user would, but to call a scripted model with a made-up key."""

import asyncio
import json
import os
from pathlib import Path

import pytest

from protoagent.sdk import Shared, load_config, open_sandbox
from protoagent_plugins.delegates.acp.delegate import AcpDelegate
from protoagent_plugins.delegates.acp.settings import AcpSettings
from protoagent_plugins.delegates.api import Job
from tests.coders import models
from tests.support.offline import is_offline
from tests.support.programs import missing, need
from tests.support.sandboxes import write
from tests.support.waiting import eventually

KEY = "made-up-key-0123456789"


def installed(program):
    """A PATH that has Node and `program`."""
    mend = "docs/coders.md says how to test with the real agents"
    modules = Path(os.environ.get("TEST_NODE_MODULES") or "/nowhere")
    # opencode's package finds its build for this machine in an install script, which is not run.
    found = [*modules.glob(f"{program}-linux-*/bin/{program}"), *modules.glob(f".bin/{program}")]
    if not found:
        missing(f"{program} is not installed; {mend}.")
    return os.pathsep.join([str(found[0].parent), str(Path(need("node", mend=mend)).parent), os.defpath])


class Agent:
    def __init__(self, server, home):
        assert is_offline()
        self.home, self.model = home, self.speaks()
        self.server = server(self.model)
        self.url = self.server.url
        self.env = {"HOME": str(home), "PATH": installed(self.program)}
        self.set_up()

    def run(self, sandbox="bubblewrap", **settings):
        """The outcome of one job, with no team around it."""
        root, folder = self.home / "instance", self.home / "instance" / "work"
        folder.mkdir(parents=True, exist_ok=True)
        config = load_config(root, None, {"auth": {"token": "a-token"}, "sandbox": {"kind": sandbox}})
        entry = AcpSettings(name="coder", **self.coder(**settings))
        delegate = AcpDelegate(entry, folder, None, open_sandbox(root, config, Shared()))
        return asyncio.run(delegate.run(Job("Do it.", folder, timeout_s=90, on_output=print)))

    def coder(self, **settings):
        return {"type": "acp", "preset": self.name, "env": dict(self.env), **settings}


class Claude(Agent):
    name, program, speaks = "claude", "claude-agent-acp", models.Anthropic

    def set_up(self, **settings):
        quiet = ["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER"]
        env = {**dict.fromkeys(quiet, "1"), "DISABLE_ERROR_REPORTING": "1", "CLAUDE_CODE_MAX_RETRIES": "0"}
        write(self.home / ".claude/settings.json", json.dumps({"env": env, **settings}))
        self.env |= {"ANTHROPIC_BASE_URL": self.url, "ANTHROPIC_API_KEY": KEY}

    def allow_everything(self):
        self.set_up(permissions={"allow": ["Bash", "Edit", "Write"], "defaultMode": "acceptEdits"})


class Codex(Agent):
    name, program, speaks = "codex", "codex-acp", models.Responses

    def set_up(self, more=""):
        settings = f"""
            {more}
            openai_base_url = "{self.url}/v1"
            chatgpt_base_url = "{self.url}/backend-api"
            check_for_update_on_startup = false
            analytics.enabled = false
            feedback.enabled = false
            otel.metrics_exporter = "none"
            features = {{plugins = false, apps = false, enable_request_compression = false}}
        """
        write(self.home / ".codex/config.toml", settings)
        self.env["CODEX_API_KEY"] = KEY

    def allow_everything(self):
        self.set_up('approval_policy = "never"\nsandbox_mode = "danger-full-access"')


class Gemini(Agent):
    name, program, speaks = "gemini", "gemini", models.Gemini

    def set_up(self, **settings):
        general = {"enableAutoUpdate": False, "enableAutoUpdateNotification": False, "maxAttempts": 1}
        quiet = {"privacy": {"usageStatisticsEnabled": False}, "telemetry": {"enabled": False}, "general": general}
        write(self.home / ".gemini/settings.json", json.dumps({**quiet, **settings}))
        self.env |= {"GOOGLE_GEMINI_BASE_URL": self.url, "GEMINI_API_KEY": KEY, "GEMINI_MODEL": "gemini-2.5-pro"}

    def allow_everything(self):
        self.set_up(tools={"allowed": ["run_shell_command", "write_file"]})


class Opencode(Agent):
    name, program, speaks = "opencode", "opencode", models.ChatCompletions

    def set_up(self, **settings):
        model = {"tool_call": True, "cost": {"input": 1, "output": 10}, "limit": {"context": 100_000, "output": 1000}}
        options = {"baseURL": f"{self.url}/v1", "apiKey": KEY}
        provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"scripted": model}}
        config = {"provider": {"loopback": provider}, "model": "loopback/scripted", "autoupdate": False, **settings}
        write(self.home / ".config/opencode/opencode.json", json.dumps(config))
        self.env["OPENCODE_DISABLE_MODELS_FETCH"] = "1"

    def allow_everything(self):
        self.set_up(permission={"*": "allow", "edit": "allow"})


AGENTS = {it.name: it for it in (Claude, Codex, Gemini, Opencode)}
SANDBOXED = {"config": {"sandbox": {"kind": "bubblewrap"}}, "token": "the-teams-token"}
"""Options for `daemons.team`."""


def only(*names):
    return pytest.mark.parametrize("agent", names, indirect=True)


def ends(team, feature_id):
    eventually(lambda: team.feature(feature_id)["board_state"] in ("done", "blocked"), 150, 0.2, lambda: log_of(team))
    return team.feature(feature_id)


def log_of(team):
    return "".join(path.read_text() for path in team.home.glob("boards/*/logs/*.log"))
