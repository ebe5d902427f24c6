"""The `portfolio_campaign_*` tools."""

import asyncio
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, model_validator

from protoagent.sdk import (
    FILLED,
    Arguments,
    BadInput,
    Conflict,
    Host,
    Model,
    NotFound,
    ProtoagentError,
    Question,
    Registry,
    Text,
    Word,
    digest,
    is_unattended,
    listed,
    omitted_if_empty,
    shorten,
)

from ...forges.api import Forges, Source
from ...project_board.api import CommitName, Recipe
from ..boards.client import feature_path
from ..boards.directory import Boards
from ..boards.tools import Name
from ..teams.config import TeamConfigs
from ..work.link_store import LinkStore
from ..work.steering import MERGE_TIMEOUT_S
from . import changes
from .planning.reading import read_campaign
from .planning.resolving import Resolver
from .preview import Preview, digest_of, preview
from .recent_previews import RecentPreviews
from .records import ENDED, Campaign, Item
from .running.waiting import ask_again
from .status import NAMED, CampaignStatus, state_of, status_of
from .store import CampaignStore
from .teams import CampaignTeams

MAX_FILE_BYTES = 1024 * 1024
ANSWER_WAIT_S = 60
MERGES_AT_ONCE = 4


class FileArguments(Arguments):
    file: Text = Field("", description="The absolute path of a campaign's file, on the PM's machine.")
    text: Text = Field(
        "", description="Its YAML, in place of a file. Then its paths are absolute, and it has no files."
    )

    @model_validator(mode="after")
    def _one_or_the_other(self) -> Self:
        if self.file and self.text:
            raise ValueError("give the campaign's file or its YAML, but not both")
        if not (self.file or self.text):
            raise ValueError("give the campaign's file, or else its YAML")
        return self


class ApplyArguments(FileArguments):
    previewed: Word = Field("", description="A preview's digest. It is refused if the campaign has changed since.")


class OneCampaign(Arguments):
    name: Name


class StatusArguments(Arguments):
    name: Word = Field("", description="Default: the one that was applied last.")
    items: bool = Field(True, description="List every item.")


class SomeItems(OneCampaign):
    step: Word = ""
    repo: Text = Field("", description="Its name, path or URL.")


class MergeArguments(SomeItems):
    commits: dict[str, Annotated[CommitName, FILLED]] | None = Field(
        None, description="By each repo's path or URL, the commit that you saw. Only those are merged. It needs a step."
    )

    @model_validator(mode="after")
    def _commits_are_of_one_step(self) -> Self:
        if self.commits is not None and not self.step:
            raise ValueError("name the step that the commits are of")
        return self


class RetryArguments(SomeItems):
    repos: list[str] | None = Field(None, description="Only these repos, each by its path or URL.")


class SkipArguments(RetryArguments):
    step: Word = Field("", description="Default: every step.")

    @model_validator(mode="after")
    def _names_a_repo(self) -> Self:
        if not (self.repo or self.repos):
            raise ValueError("name a repo to take out")
        return self


class Applied(changes.Effect):
    name: str


class Status(CampaignStatus):
    others: list[str] = Field(description="The names of the other campaigns.")


class Done(Model):
    name: str
    items: list[str] = Field(description="Those that it acted on, each as `step repo`.")
    errors: dict[str, str] = {}


class Merged(Done):
    notes: list[str] = omitted_if_empty(default_factory=list, description="What merged, if the rest did not.")


class CampaignTools:
    def __init__(
        self, host: Host, store: CampaignStore, teams: CampaignTeams, forges: Forges, boards: Boards, links: LinkStore
    ) -> None:
        self._host = host
        self._store = store
        self._teams = teams
        self._forges = forges
        self._boards = boards
        self._links = links
        self.previews = RecentPreviews()

    def register(self, registry: Registry) -> None:
        registry.register_tool(self.portfolio_campaign_status, read_only=True, on_demand=True)
        for tool in (
            self.portfolio_campaign_preview,
            self.portfolio_campaign_apply,
            self.portfolio_campaign_merge,
            self.portfolio_campaign_retry,
            self.portfolio_campaign_pause,
        ):
            registry.register_tool(tool, on_demand=True)
        for decision in (
            self.portfolio_campaign_resume,
            self.portfolio_campaign_skip,
            self.portfolio_campaign_abort,
            self.portfolio_campaign_revert,
        ):
            registry.register_tool(decision, for_people=True)

    async def portfolio_campaign_preview(self, args: FileArguments) -> Preview:
        """Say what applying a campaign would add, redo or drop, and run its commands on copies to show the diffs."""
        wanted, recipes = await self._resolve(args)
        stored = await self._store.find(wanted.name) or Campaign()
        _refuse_during_a_revert(stored)
        with self.previews.making(wanted.name) as on_progress:
            found = await preview(wanted, stored, recipes, self._teams, self._host.sandbox, on_progress)
        self.previews.add(found, args.model_dump(exclude_defaults=True))
        return found

    async def portfolio_campaign_apply(self, args: ApplyArguments) -> Applied:
        """Start a campaign, or bring a running one in line with its file. Applying the same again does nothing."""
        wanted, recipes = await self._resolve(args)
        if is_unattended():
            await self._ask_a_person(wanted, recipes)
        await self._store.add_recipes(recipes.values())
        async with self._store.edit(wanted.name) as stored:
            _refuse_during_a_revert(stored)
            if args.previewed and args.previewed != digest_of(wanted, stored):
                problem = f"{wanted.name} has changed since that preview, so nothing was applied; preview it again."
                raise Conflict(problem, code="changed_since_preview")
            stored.file, effect = args.file, changes.apply(stored, wanted)
        self.previews.forget(wanted.name)
        return Applied(name=wanted.name, **dict(effect))

    async def portfolio_campaign_status(self, args: StatusArguments) -> Status:
        """Count a campaign's items by step and wave, and give its failures by cause, its spend and a forecast."""
        names = self._store.names()
        if not (args.name or names):
            raise NotFound("No campaign has been applied yet.", code="unknown_campaign")
        if args.name:
            campaign = await self._store.get(args.name)
        else:
            campaign = max([await self._store.get(it) for it in names], key=lambda it: it.started)
        status = Status(**dict(status_of(campaign)), others=[it for it in names if it != campaign.name.lower()])
        return status if args.items else status.model_copy(update={"items": []})

    async def portfolio_campaign_merge(self, args: MergeArguments) -> Merged:
        """Merge a campaign's offers that may merge."""
        campaign = await self._store.get(args.name)
        done, places = Merged(name=campaign.name, items=[]), asyncio.Semaphore(MERGES_AT_ONCE)

        async def merge(item: Item) -> None:
            repo, tried = campaign.repos[item.repo], item.current.commit
            body = {"commit": args.commits.get(repo.key) or args.commits[repo.location]} if args.commits else None
            try:
                async with places:
                    if item.current.state != "offered":
                        raise Conflict(f"It is {state_of(item)} now, so this did not merge it.")
                    board = await self._boards.get(item.current.board)
                    await board.request(
                        "POST", feature_path(item.current.feature, "merge"), Model, body, MERGE_TIMEOUT_S
                    )
                    await board.sync()
                done.items.append(_name(campaign, item))
            except ProtoagentError as error:
                done.errors[_name(campaign, item)] = error.detail
                # The offer shows these, for as long as they last.
                if error.code not in ("offer_moved", "held_by_forge"):
                    await self._change(args, partial(changes.not_merged, key=item.key, commit=tried, why=error.detail))

        items = _pick(campaign, args, args.commits)
        await asyncio.gather(*(merge(it) for it in items if args.commits or it.current.state == "offered"))
        await self._change(args, lambda _: [])
        if done.items and done.errors:
            total = len(done.items) + len(done.errors)
            done.notes = [f"Merged {len(done.items)} of {total}: {listed(sorted(done.items), NAMED)}."]
        return done

    async def portfolio_campaign_retry(self, args: RetryArguments) -> Done:
        """Start a campaign's failed items again from a clean base. A skipped repo comes back if it is named."""
        await self._links.edit(partial(ask_again, campaign=await self._store.get(args.name)))
        return await self._change(
            args, lambda it: changes.retry(it, _pick(it, args, args.repos), also_skipped=bool(args.repo))
        )

    async def portfolio_campaign_skip(self, args: SkipArguments) -> Done:
        """Take a repo out of a campaign, so that what waits for its step can go on. What has merged there stays."""
        return await self._change(
            args, lambda it: changes.skip(it, _pick(it, args, args.repos), every_step=not args.step)
        )

    async def portfolio_campaign_pause(self, args: OneCampaign) -> Done:
        """Start and merge nothing more of a campaign. Builds that have begun go on to their offers."""
        return await self._change(args, changes.pause)

    async def portfolio_campaign_resume(self, args: OneCampaign) -> Done:
        """Go on with a paused campaign. Items that have failed so far no longer count towards a pause."""
        return await self._change(args, changes.resume)

    async def portfolio_campaign_abort(self, args: OneCampaign) -> Done:
        """Cancel what is unmerged, close its pull requests and remove its branches. Teams' clones keep the commits."""
        return await self._change(args, changes.abort)

    async def portfolio_campaign_revert(self, args: OneCampaign) -> Done:
        """Abort a campaign, and undo what it has merged, dependents first, through the same gates and offers."""
        return await self._change(args, changes.revert)

    async def _change(self, args: OneCampaign, change: Callable[[Campaign], list[Item]]) -> Done:
        async with self._store.edit((await self._store.get(args.name)).name) as stored:
            items, stored.resting = change(stored), False
            return Done(name=stored.name, items=[_name(stored, it) for it in items])

    async def _resolve(self, args: FileArguments) -> tuple[Campaign, dict[str, Recipe]]:
        path, delegates = Path(args.file) if args.file else None, TeamConfigs(self._host).pm_delegates
        data = await asyncio.to_thread(_read, path) if path else args.text.encode()
        folder = path.resolve().parent if path else None
        written = await asyncio.to_thread(read_campaign, data, args.file or "The campaign", folder, delegates)
        resolver = Resolver(written, self._teams, self._forges)
        return await resolver.resolve(), resolver.recipes

    async def _ask_a_person(self, wanted: Campaign, recipes: dict[str, Recipe]) -> None:
        """The yes is for these very steps on these very repositories, once."""
        stored = await self._store.find(wanted.name)
        key = digest(wanted.model_dump_json(exclude={"started"}), stored.started.isoformat() if stored else "")
        rows = []
        for step in wanted.steps.values():
            repos = listed(wanted.repos[it.repo].location for it in wanted.items.values() if it.step == step.id)
            recipe = recipes[step.recipe].model_dump_json(exclude={"files", "delegate"}, exclude_defaults=True)
            rows.append({"id": step.id, "title": step.title, "description": f"In {repos}. {step.spec} {recipe}"})
        question = Question(title=f"Apply the campaign {wanted.name}?", items=rows, timeout_s=7 * 86_400)
        question.input_schema = {"type": "object", "additionalProperties": False}
        asked = await self._host.approvals.open(f"campaign:{key}", question)
        with suppress(TimeoutError):
            asked = await asyncio.wait_for(self._host.approvals.wait(asked.id), ANSWER_WAIT_S)
        if asked.state == "open":
            raise Conflict(
                f"A person must say yes to question {asked.id} first; then call this again.", code="not_approved"
            )
        if asked.state != "answered":
            raise Conflict(f"It was not applied, as the question {asked.id} was {asked.state}.", code="not_approved")


def _refuse_during_a_revert(stored: Campaign) -> None:
    if any(it.undo and it.undo.board and it.undo.state not in ENDED for it in stored.items.values()):
        raise Conflict(f"{stored.name} is being reverted; let that finish, or abort it.")


def _read(path: Path) -> bytes:
    if not path.is_absolute():
        raise BadInput(f"{path} is relative, and the PM does not share your folder; give its full path.")
    if not path.is_file():
        raise BadInput(f"{path} is not a file on the PM's machine.")
    try:
        with path.open("rb") as file:
            return file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from None


def _name(campaign: Campaign, item: Item) -> str:
    return f"{item.step} {campaign.repos[item.repo].name}"


def _pick(campaign: Campaign, args: SomeItems, only: Collection[str] | None) -> list[Item]:
    """`only` has repositories by their keys or locations, exactly as they are stored."""
    if args.step and args.step not in campaign.steps:
        raise NotFound(
            f"{campaign.name} has no step {shorten(args.step, 80)}; its steps are: {listed(campaign.steps)}."
        )
    items = [it for it in campaign.items.values() if args.step in ("", it.step)]
    if only is not None:
        spellings = {it.repo: {it.repo, campaign.repos[it.repo].location} for it in items}
        if unknown := (wanted := set(only)).difference(*spellings.values()):
            raise NotFound(f"These are none of its repos: {shorten(listed(sorted(unknown)), 400)}.")
        items = [it for it in items if spellings[it.repo] & wanted]
    if not args.repo:
        return items
    key, name = Source.of(args.repo, Path("/")).identity, args.repo.strip().lower()
    named = [it for it in items if it.repo == key]
    named = named or [it for it in items if name in (campaign.repos[it.repo].name.lower(), it.current.board.lower())]
    if len(found := {it.repo for it in named}) != 1:
        known = listed(campaign.repos[it].location for it in found or dict.fromkeys(it.repo for it in items))
        raise NotFound(f"{shorten(args.repo, 200)} names {'several' if found else 'none'} of its repos: {known}.")
    return named
