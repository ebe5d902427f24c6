"""A local team's config. `up` and spin-up both make it here, and differ in what they start from."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from protoagent.sdk import BadInput, Config, Fleet, Host, merge

from ...delegates.api import coder_config, why_cannot_start
from ...forges.api import Source

Delegate = dict[str, Any]

DEFAULT_CODER = "coder"
_BOARD_KEYS = {
    "gate": "local_gate_cmd",
    "setup": "setup_cmd",
    "forge": "forge",
    "base": "base_branch",
    "auto_merge": "auto_merge",
}


@dataclass(frozen=True)
class TeamOptions:
    """What a person asks of one team. None keeps what its config already says."""

    coder: str | None = None
    """A delegate's name, a preset or a shell command. Empty is no coder."""
    gate: str | None = None
    setup: str | None = None
    forge: str | None = None
    base: str | None = None
    auto_merge: bool | None = None
    sandbox: str | None = None


class TeamConfigs:
    """Makes the configs of one request. Looking for a coder's program starts a shell, so each is looked for once."""

    def __init__(self, host: Host) -> None:
        self.pm_delegates = by_name(host.config.section("delegates", list[Delegate], []))
        self._for_every_team = host.config.section("project_board", dict[str, Any], {})
        self._found: list[Delegate] = []

    def make(self, start: Mapping[str, Any], repo: Source, options: TeamOptions) -> dict[str, Any]:
        """Lay the repo and the options over `start`, which is a template or the config that the team has."""
        board = {key: value for option, key in _BOARD_KEYS.items() if (value := getattr(options, option)) is not None}
        enabled = section(start, "plugins").get("enabled") or []
        enabled = [it.strip() for it in enabled.split(",")] if isinstance(enabled, str) else enabled
        config = merge(start, {"project_board": {"repo": repo.location, **board}})
        if options.sandbox is not None:
            config = merge(config, {"sandbox": {"kind": options.sandbox}})
        if "project_board" not in enabled:
            config = merge(config, {"plugins": {"enabled": [*enabled, "project_board"]}})
        if options.coder is None:
            return config
        return merge(config, self._coder(options.coder, self._helpers(config) | delegates_in(start)))

    def _helpers(self, config: Mapping[str, Any]) -> dict[str, Delegate]:
        """The PM's delegates that are named as fallback or reviewer. A team's own list replaces the host's."""
        board = self._for_every_team | section(config, "project_board")
        names = (str(board.get(key)).strip() for key in ("fallback_coder", "reviewer"))
        return {it: self.pm_delegates[it] for it in names if it in self.pm_delegates}

    def _coder(self, asked: str, own: Mapping[str, Delegate]) -> dict[str, Any]:
        """A name is looked up in the team's own delegates, and then in the PM's."""
        if not asked:
            others = [it for name, it in own.items() if name != DEFAULT_CODER]
            return {"delegates": others, "project_board": {"coder": ""}}
        delegate = own.get(asked) or self.pm_delegates.get(asked) or coder_delegate(asked, own.get(DEFAULT_CODER))
        if delegate not in self._found:
            if missing := why_cannot_start(delegate):
                raise BadInput(missing, code="no_coder")
            self._found.append(delegate)
        delegates = {**own, **by_name([delegate])}
        return {"delegates": list(delegates.values()), "project_board": {"coder": delegate["name"]}}


def coder_delegate(preset_or_command: str, earlier: Delegate | None = None) -> Delegate:
    """The same coder keeps what a person added to its entry, and another agent keeps the permission policy."""
    delegate = coder_config(preset_or_command)
    if earlier and all(earlier.get(key) == value for key, value in delegate.items()):
        return earlier
    if earlier and "permissions" in earlier and delegate["type"] == "acp":
        delegate["permissions"] = earlier["permissions"]
    return delegate


def coder_in(config: Config) -> Delegate:
    """The entry of `delegates` that a team's config makes its coder; empty if there is none."""
    name = config.section("project_board", dict[str, Any], {}).get("coder") or DEFAULT_CODER
    return by_name(config.section("delegates", list[Delegate], [])).get(str(name), {})


def typed_coder(delegate: Delegate) -> str:
    """What a person types to ask for this coder: its preset, its shell command, or else its name."""
    typed = str(delegate.get("preset") or (delegate.get("args") or [""])[-1])
    return typed if coder_config(typed).items() <= delegate.items() else str(delegate.get("name", ""))


def find_repo(typed: str) -> Source:
    """The team checks the repository itself as it starts, so this refuses only what needs no git to see."""
    repo = Source.of(typed, Path("/"))
    if repo.path and not typed.strip().lower().startswith(("/", "~", "file://")):
        detail = f"The repo {typed} is relative, and the PM does not share your folder; give its full path."
        raise BadInput(detail)
    if repo.path and not (checkout_of(repo) or os.access(repo.path / "objects", os.F_OK)):
        raise BadInput(_why_no_repo(repo.path), code="bad_repo")
    return repo


def _why_no_repo(path: Path) -> str:
    if not path.is_dir():
        return f"{path} is not a folder; name a git repository, by its path or URL."
    if top := next((it for it in path.parents if os.access(it / ".git", os.F_OK)), None):
        return f"{path} is inside the repository {top}; name that folder."
    return f"{path} is not a git repository; if it is new, run `git init` there."


def checkout_of(repo: Source) -> Path | None:
    """The repo's working folder; None for a URL or a bare repository."""
    return repo.path if repo.path and os.access(repo.path / ".git", os.F_OK) else None


def section(config: Mapping[str, Any], name: str) -> dict[str, Any]:
    """A section of a config that nothing has checked yet. The team names what is wrong with it as it starts."""
    found = config.get(name)
    return found if isinstance(found, dict) else {}


def delegates_in(config: Mapping[str, Any]) -> dict[str, Delegate]:
    found = config.get("delegates") or []
    if not (isinstance(found, list) and all(isinstance(it, dict) for it in found)):
        raise BadInput("delegates should be a list of mappings; mend the team's config.yaml.")
    return by_name(found)


def by_name(delegates: Sequence[Delegate]) -> dict[str, Delegate]:
    return {str(it.get("name")).strip(): it for it in delegates}


def board_config(fleet: Fleet, name: str) -> dict[str, Any]:
    return section(fleet.members.read_config(name), "project_board")
