"""An `acp` entry of `delegates`."""

from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from protoagent.sdk import ANY_CASE, Seconds, Text, Word, listed

from ..command import CommandSettings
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
    def _apply_preset(self) -> Self:
        if self.preset in PRESETS:
            self.env_passthrough = [*PRESETS[self.preset].login_variables, *self.env_passthrough]
        elif self.preset or not self.command.strip():
            raise ValueError(f"needs a command, or a preset that is one of: {listed(PRESETS)}")
        return self

    @property
    def argv(self) -> list[str]:
        program, *args = PRESETS[self.preset].argv if self.preset else [self.command]
        return [self.command or program, *args, *self.args]

    def login_method(self, env: Mapping[str, str]) -> str:
        """The method to log in with if the agent asks for a login; empty if there is none."""
        methods = PRESETS[self.preset].auth_methods if self.preset else {}
        return self.auth_method or next((method for name, method in methods.items() if env.get(name)), "")
