"""What a sandbox is told: by its instance, and for each job."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

SandboxKind = Literal["auto", "bubblewrap", "landlock", "wrapper", "off"]
"""The values of `sandbox.kind`."""

OUTSIDE = Path("/")
"""Where a program runs until it is confined. In a job's folder, a relative LD_LIBRARY_PATH would load its code."""


@dataclass(frozen=True)
class Policy:
    """The user's `sandbox` settings, with full paths."""

    kind: SandboxKind = "auto"
    read: Sequence[Path] = ()
    write: Sequence[Path] = ()
    ports: Sequence[int] = ()
    wrapper: Sequence[str] = ()


@dataclass(frozen=True)
class Login:
    """Files of an agent's own folder, of which its job gets private copies."""

    variable: str
    """It names the folder to the agent."""
    default: str
    """The folder when that is not set, from the user's home."""
    credentials: Sequence[str] = ()
    """One that the agent renews is copied back, since the old one may then no longer work."""
    settings: Sequence[str] = ()
    replaced_by: Sequence[str] = ()
    """Variables with a key to use instead. The agent would ignore them for a stored login, or store them for good."""

    def is_replaced(self, env: Mapping[str, str]) -> bool:
        return any(env.get(it) for it in self.replaced_by)


@dataclass(frozen=True)
class JobAccess:
    """What one job needs, beyond what the sandbox gives every job."""

    folder: Path
    """Where it runs."""
    read: Sequence[Path] = ()
    read_only: bool = False
    """It cannot write `folder` either."""
    home: str = "coder"
    """Which of the team's homes it has. What a coder installs in its own must not make the gate pass."""
    passing_home: Path | None = None
    """A new folder to be its home, which the caller deletes. It shares only the package caches of `home`, so what
    one job installs is hidden from every other, earlier or at the same time."""
    logins: Sequence[Login] = ()
    temporary_variables: Sequence[str] = ()
    """Variables besides TMPDIR that are to name its temporary folder."""
    under_landlock: Mapping[str, str] = field(default_factory=dict)
    """Variables that it needs there, where it can neither mount anything nor open a pseudo-terminal."""
    passthrough_key: str = "env_passthrough"
    """The setting that gives it more variables, for the reason of a failure."""


@dataclass(frozen=True)
class Streams:
    stdout: int
    stderr: int


@dataclass(frozen=True)
class Command:
    argv: Sequence[str]
    env: Mapping[str, str] = field(repr=False)
