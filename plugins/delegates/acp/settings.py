"""An `acp` entry of `delegates`."""

from dataclasses import replace
from io import StringIO
from pathlib import Path
from typing import Annotated, Literal, Self

from dotenv import dotenv_values
from pydantic import Field, model_validator

from protoagent.sdk import (
    ANY_CASE,
    JobAccess,
    Sandbox,
    Seconds,
    Text,
    Word,
    basic_environment,
    digest,
    listed,
    read_plain,
)

from ..command import CommandSettings, is_credential
from ..jobs import Job, Reports
from ..presets import PRESETS, Preset, Stance
from .meter import AgentPrices

_UNSET = ("", "0", "false")


class AcpSettings(CommandSettings):
    preset: Annotated[Word, ANY_CASE] = Field("", description=f"A known agent: {listed(PRESETS)}.")
    command: Text = Field("", description="The agent's program, if not the preset's. No shell is involved.")
    permissions: Annotated[Literal["worktree", "deny", "ask"], ANY_CASE] = Field(
        "worktree", description="How the agent's requests for permission are answered."
    )
    ask_timeout_s: Seconds = Field(600, description="How long a person has to answer before the request is denied.")
    stall_timeout_s: Seconds = Field(600, description="How long the agent may report nothing.")
    auth_method: Word = Field("", description="The ACP login method to use if the agent asks for a login.")
    prices: AgentPrices | None = Field(None, description="Used when the agent reports tokens and no cost.")

    @model_validator(mode="after")
    def _check_program(self) -> Self:
        if self.preset not in PRESETS and (self.preset or not self.command.strip()):
            raise ValueError(f"needs a command, or a preset that is one of: {listed(PRESETS)}")
        return self

    @property
    def agent(self) -> Preset:
        return PRESETS.get(self.preset) or Preset((self.command,), "", ())

    @property
    def reports(self) -> Reports:
        return "dollars" if self.agent.reports_dollars or self.prices or self.usd_per_run is not None else "tokens"

    @property
    def label(self) -> str:
        return f"{self.name} ({self.preset})" if self.preset not in ("", self.name) else self.name

    @property
    def how_to_log_in(self) -> str:
        keys = [it for it in self.agent.login_variables if it.endswith("_API_KEY")]
        return f"Log in with the agent's own program{f', or set {keys[0]}' if keys else ''}."

    @property
    def must_ask(self) -> bool:
        return self.permissions != "worktree"

    @property
    def argv(self) -> list[str]:
        program, *args = self.agent.argv
        return [self.command or program, *args, *(self.agent.strict.args if self.must_ask else ()), *self.args]

    def stance(self, package: str, *, confined: bool) -> Stance:
        """An agent that was named by its command is known by the `package` that it says it is."""
        agent = (
            self.agent if self.preset else next((it for it in PRESETS.values() if it.package == package), self.agent)
        )
        if self.must_ask:
            return agent.strict
        return (agent.within_sandbox if confined else None) or agent.within_folder

    def environment(self, job: Job) -> dict[str, str]:
        return {**self.agent.env, **super().environment(job), **(self.agent.strict.env if self.must_ask else {})}

    def access(self, job: Job, sandbox: Sandbox, workdir: Path) -> JobAccess:
        access, agent, env = super().access(job, sandbox, workdir), self.agent, self.environment(job)
        return replace(
            access,
            read=[*access.read, *(Path(env[it]) for it in agent.file_variables if env.get(it, "").startswith("/"))],
            logins=agent.logins,
            temporary_variables=agent.temporary_variables,
            under_landlock=agent.under_landlock,
        )

    def login_method(self) -> str:
        """The method to log in with if the agent asks for a login; empty if there is none."""
        env = self.environment(Job(""))
        given = (it for name, it in self.agent.auth_methods.items() if env.get(name, "").lower() not in _UNSET)
        return self.auth_method or next(given, "")

    def login_digest(self) -> str:
        """Of an unknown agent, any argument or variable may be what chooses its account."""
        env, agent = self.environment(Job("")), self.agent
        names = {"HOME", *agent.login_variables, *self.env_passthrough, *(it.variable for it in agent.logins)}
        names |= {it for it in self.env if not self.preset or is_credential(it)}
        chosen = (f"{name}={env[name]}" for name in sorted(names & env.keys()))
        return digest(self.preset or self.command, *self.args, *chosen)

    def _inherited(self) -> dict[str, str]:
        agent = self.agent
        given = basic_environment(agent.login_variables) | super()._inherited()
        if agent.env_file is None:
            return given
        own = given | self.env
        file = Path(own.get(agent.env_file[0]) or own.get("HOME") or Path.home(), agent.env_file[1])
        stored = dotenv_values(stream=StringIO(read_plain(file.resolve()).decode("utf-8-sig", "replace"), None))
        return {name: it for name, it in stored.items() if it and name in agent.login_variables} | given
