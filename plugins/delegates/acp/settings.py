"""An `acp` entry of `delegates`."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from protoagent.sdk import ANY_CASE, JobAccess, Sandbox, Seconds, Text, Word, basic_environment, listed

from ..command import CommandSettings
from ..jobs import Job
from ..presets import PRESETS


class AcpSettings(CommandSettings):
    preset: Annotated[Word, ANY_CASE] = Field("", description=f"A known agent: {listed(PRESETS)}.")
    command: Text = Field("", description="The agent's program, if not the preset's. No shell is involved.")
    permissions: Annotated[Literal["worktree", "deny", "ask"], ANY_CASE] = Field(
        "worktree", description="How the agent's requests for permission are answered."
    )
    ask_timeout_s: Seconds = Field(600, description="How long a person has to answer before the request is denied.")
    stall_timeout_s: Seconds = Field(600, description="How long the agent may report nothing.")
    auth_method: Word = Field("", description="The ACP login method to use if the agent asks for a login.")

    @model_validator(mode="after")
    def _check_program(self) -> Self:
        if self.preset not in PRESETS and (self.preset or not self.command.strip()):
            raise ValueError(f"needs a command, or a preset that is one of: {listed(PRESETS)}")
        return self

    @property
    def argv(self) -> list[str]:
        program, *args = PRESETS[self.preset].argv if self.preset else [self.command]
        return [self.command or program, *args, *self.args]

    def access(self, job: Job, sandbox: Sandbox, workdir: Path) -> JobAccess:
        access = super().access(job, sandbox, workdir)
        if not self.preset:
            return access
        preset, env = PRESETS[self.preset], self.environment(job)
        read = [*access.read, *(Path(env[it]) for it in preset.file_variables if env.get(it, "").startswith("/"))]
        may_go_unasked = self.permissions == "worktree"
        under_landlock = {**preset.under_landlock, **(preset.without_own_sandbox if may_go_unasked else {})}
        return replace(
            access,
            read=read,
            logins=preset.logins,
            temporary_variables=preset.temporary_variables,
            under_landlock=under_landlock,
        )

    def _inherited(self) -> dict[str, str]:
        return basic_environment(PRESETS[self.preset].login_variables if self.preset else ()) | super()._inherited()

    def login_method(self, env: Mapping[str, str]) -> str:
        """The method to log in with if the agent asks for a login; empty if there is none."""
        methods = PRESETS[self.preset].auth_methods if self.preset else {}
        return self.auth_method or next((method for name, method in methods.items() if env.get(name)), "")
