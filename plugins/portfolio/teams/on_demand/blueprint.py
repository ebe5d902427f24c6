"""From a spin-up's arguments to a team's config, checked before anything is created."""

import asyncio
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import ConfigDict, Field

from protoagent.sdk import (
    FILLED,
    GATEWAY_KEY,
    AgentName,
    Arguments,
    BadInput,
    GatewayOptions,
    Model,
    ModelSettings,
    PeerError,
    Registry,
    Text,
    TextList,
    Word,
    check_gateway,
    listed,
    merge,
    validate,
)

from ....forges.api import Source
from ...settings import PortfolioSettings
from ..config import DEFAULT_CODER, TeamConfigs, TeamOptions, checkout_of, delegates_in, find_repo, section
from .records import OWN_BOARD, SpawnedTeam
from .templates import fill, read_template, uses

NO_CODER = "It has no coder, so it will build nothing; name one (--coder), or give the PM a delegate named coder."
NO_GATEWAY = "It has no model gateway, so it will take typed dispatches only, and no free text."
NO_MODEL = "Its gateway answers, but with no model.name it will take typed dispatches only."

_INHERITED = ("name", "prices", *GatewayOptions.model_fields)


class SpinupArguments(Arguments):
    name: AgentName
    repo: Annotated[Text, FILLED] = Field(description="A git repository: an absolute path, or a URL.")
    template: Text = Field("", description="The absolute path of a config file. Default: portfolio.team_template.")
    gate: Text = Field("", description="A shell command that must pass before a branch is offered.")
    coder: Word = Field("", description="A delegate's name, a preset or a shell command.")
    port: int = Field(0, ge=0, le=65535, description="Default: a free one.")
    auto_dispose: bool = Field(True, description="Let portfolio_autodispose take it once its board is drained.")
    shared_board: bool = Field(False, description="Use the repo's .beads, and not a board of its own.")
    auto_merge: bool | None = Field(None, description="Merge each offer once the merged result passes the gate.")


class _Section(Model):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    enabled: TextList | None = None
    api_base: Word | None = None
    coder: Word | None = None


class _Delegate(Model):
    name: Word
    command: str | None = None
    args: list[Any] | None = None
    env: dict[str, Any] | None = None


class _Template(Model):
    """The keys that are read here. The team checks the rest as it starts."""

    plugins: _Section | None = None
    model: _Section | None = None
    project_board: _Section | None = None
    delegates: list[_Delegate] | None = None


@dataclass(frozen=True)
class Blueprint:
    config: dict[str, Any]
    key_variable: str
    inherits_gateway: bool
    own_model_keys: list[str]

    def team(self, args: SpinupArguments, request: str) -> SpawnedTeam:
        board, model = self.config["project_board"], self.config["model"]
        lacks = {
            NO_CODER: not board["coder"],
            NO_GATEWAY: not model["api_base"],
            NO_MODEL: model["api_base"] and not model["name"],
        }
        return SpawnedTeam(
            name=args.name,
            repo=board["repo"],
            request=request,
            auto_dispose=args.auto_dispose,
            shared_board=args.shared_board,
            inherits_gateway=self.inherits_gateway,
            own_model_keys=self.own_model_keys,
            notes=[note for note, applies in lacks.items() if applies],
        )


class Blueprints:
    def __init__(self, registry: Registry, settings: PortfolioSettings) -> None:
        self._host = registry.host
        self._keys = {url.rstrip("/"): variable for url, variable in settings.team_gateway_keys.items()}
        template = settings.team_template
        self._template = registry.config_path(template, "team_template") if template else None

    def inheriting(self, model: Mapping[str, Any], own_keys: Collection[str]) -> dict[str, Any]:
        """A team's `model` section on the PM's gateway as it is today. What the team's template set stays."""
        ours = self._host.settings.model
        given = ours.model_dump(include=set(_INHERITED), exclude_defaults=True)
        own = {key: value for key, value in model.items() if key in own_keys or key not in _INHERITED}
        if own.get("name", ours.name) != ours.name:
            given.pop("prices", None)
        return {"name": ours.name} | given | own | {"api_base": ours.api_base}

    async def draw(self, args: SpinupArguments, inherited: Mapping[str, object], *, needs_model: bool) -> Blueprint:
        """The team's config, once its coder and its gateway have been found to work."""
        repo = find_repo(args.repo)
        path = _absolute(args.template) if args.template else self._template
        template = await asyncio.to_thread(read_template, path) if path else {}
        start = fill(template, {"REPO": repo.location, "TEAM_NAME": args.name, "GATE": args.gate})
        start = merge({key: it for key, it in inherited.items() if it}, start)
        start.pop("auth", None)
        given, configs = validate(_Template, start, f"The template {path}"), TeamConfigs(self._host)
        wraps_gate = uses(section(template, "project_board").get("local_gate_cmd"), "GATE")
        options = TeamOptions(
            coder=args.coder or _default_coder(given, {*configs.pm_delegates, *delegates_in(start)}),
            gate=args.gate if args.gate and not wraps_gate else None,
            auto_merge=args.auto_merge,
        )
        config = await asyncio.to_thread(configs.make, start, repo, options)
        config["project_board"]["db_path"] = _shared_board(repo) if args.shared_board else OWN_BOARD
        return await self._with_gateway(config, (given.model or _Section()).api_base or "", check=needs_model)

    async def _with_gateway(self, config: dict[str, Any], theirs: str, *, check: bool) -> Blueprint:
        """The PM's key goes to the PM's gateway. Any other gets only the key that the PM's own config gives it."""
        ours = self._host.settings.model
        theirs = theirs.rstrip("/").removesuffix("/chat/completions")
        inherits = theirs in ("", ours.api_base)
        given = {key: value for key, value in section(config, "model").items() if value is not None}
        own_keys = [key for key in _INHERITED if key in given]
        model = self.inheriting(given, own_keys) if inherits else {"name": ours.name} | given | {"api_base": theirs}
        key_variable = GATEWAY_KEY if inherits else self._keys.get(theirs, "")
        try:
            if model["api_base"] and check:
                await check_gateway(model["api_base"], key_variable, validate(ModelSettings, model, "The team's model"))
        except PeerError as error:
            if error.code == "gateway_refused" and not key_variable:
                mend = "as it is not the PM's; name its key's variable in portfolio.team_gateway_keys"
                raise PeerError(f"{error.detail.rstrip('.')}, {mend}.", code=error.code) from None
            raise
        return Blueprint(config | {"model": model}, key_variable, inherits, own_keys)


def _default_coder(template: _Template, delegates: Collection[str]) -> str:
    """A template's coder must be a delegate's name, whereas the argument may also be a command."""
    named = (template.project_board or _Section()).coder
    if named and named not in delegates:
        raise BadInput(f"The template's coder, {named}, is not a delegate; they are: {listed(sorted(delegates))}.")
    return named or (DEFAULT_CODER if DEFAULT_CODER in delegates else "")


def _shared_board(repo: Source) -> str:
    if not (checkout := checkout_of(repo)):
        raise BadInput(f"{repo.location} is not a checkout, so it has no .beads to share; leave shared_board out.")
    return str(checkout / OWN_BOARD)


def _absolute(typed: str) -> Path:
    try:
        path = Path(typed).expanduser()
        path = path if path.exists() else Path(typed.strip()).expanduser()
    except (RuntimeError, OSError) as error:
        raise BadInput(f"The template is not a usable path: {getattr(error, 'strerror', error)}.") from None
    if not path.is_absolute():
        raise BadInput(f"The template {path} is relative, and the PM does not share your folder; give its full path.")
    return path
