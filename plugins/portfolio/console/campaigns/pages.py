"""The list of campaigns, one campaign, one of its repositories, a preview, and what they add to the overview."""

from functools import partial

from protoagent.sdk import Concern, Context, NotFound, Page, Pages, Query, StorageError, page_url, shorten, utc_now

from ....project_board.api import file_diffs
from ...boards.directory import Boards
from ...campaigns.recent_previews import RecentPreviews
from ...campaigns.rules import Sequence, is_to_undo, may_merge, may_retry, may_skip, unfinished
from ...campaigns.status import ItemRow, reasons_of, row_of
from ...campaigns.store import CampaignStore
from ...work.link_store import LinkStore
from ...work.records import Node
from ..paging import paged
from .chart import chart_of
from .grouping import causes_of, grid_of, matching, outcomes_of
from .summary import CampaignSummary, concern_of

ITEMS_PER_PAGE, OUTCOMES_PER_PAGE = 25, 10


class CampaignPages:
    def __init__(self, store: CampaignStore, previews: RecentPreviews, boards: Boards, links: LinkStore) -> None:
        self._store = store
        self._previews = previews
        self._boards = boards
        self._links = links
        self._ended: dict[str, tuple[int, CampaignSummary]] = {}

    def pages(self) -> Pages:
        pages = [
            Page("campaigns", "portfolio/campaigns/list.html", self.listing, "Campaigns", 20),
            Page("campaign", "portfolio/campaigns/campaign.html", self.campaign, "Campaigns"),
            Page("campaign/repo", "portfolio/campaigns/repo.html", self.repo, "Campaigns"),
            Page("campaign/preview", "portfolio/campaigns/preview.html", self.preview, "Campaigns"),
            Page("overview", "portfolio/campaigns/overview.html", self.overview, "Overview", 10, extends=True),
        ]
        return Pages(pages, [self._store.changed, self._previews.changed], concerns=self.concerns)

    async def listing(self, _: Query) -> Context:
        summaries, unreadable = await self._all()
        previews = list(self._previews.by_digest.values())[::-1]
        return {"campaigns": summaries, "unreadable": unreadable, "previews": previews, **self._previewing()}

    async def overview(self, _: Query) -> Context:
        summaries, _unreadable = await self._all()
        return {"campaigns": [it for it in summaries if it.is_open]}

    async def concerns(self) -> list[Concern]:
        summaries, unreadable = await self._all()
        broken = (
            Concern(f"campaign {it}", "Unreadable", it, unreadable[it], page_url("campaigns")) for it in unreadable
        )
        return [*broken, *filter(None, map(concern_of, summaries))]

    async def campaign(self, query: Query) -> Context:
        context = await self._one(query)
        summary: CampaignSummary = context["summary"]
        campaign = summary.campaign
        return context | {
            **self._previewing(),
            "reasons": reasons_of(campaign, summary.items),
            "chart": chart_of(summary, utc_now()),
            "grid": grid_of(summary),
            "causes": causes_of(summary),
            "found": paged(matching(summary, query), query.get("page", ""), ITEMS_PER_PAGE),
            "to_retry": [it for it in summary.items if may_retry(campaign, it)],
            "to_cancel": unfinished(campaign),
            "to_undo": list(filter(is_to_undo, summary.items)),
        }

    async def repo(self, query: Query) -> Context:
        """Repositories of one name are shown together."""
        context, name = await self._one(query), query.get("repo", "")
        campaign = context["campaign"]
        if not (items := [it for it in context["summary"].items if campaign.repos[it.repo].name == name]):
            raise NotFound(f"{campaign.name} has no repo called {shorten(name, 80)}.")
        return context | {
            "items": items,
            "may_merge": partial(may_merge, campaign),
            "may_retry": partial(may_retry, campaign),
            "may_skip": partial(may_skip, campaign),
        }

    async def preview(self, query: Query) -> Context:
        if (found := self._previews.by_digest.get(query.get("id", ""))) is None:
            raise NotFound("That preview has been applied or replaced, or is no longer kept; preview the file again.")
        outcomes = {}
        for step in found.preview.steps:
            page = query.get("page", "") if query.get("step") == step.id else ""
            outcomes[step.id] = paged(outcomes_of(found.preview, step.id), page, OUTCOMES_PER_PAGE)
        return {**found._asdict(), "outcomes": outcomes, "file_diffs": file_diffs, **self._previewing()}

    def _previewing(self) -> Context:
        return {"previewing": list(self._previews.under_way.values())}

    async def _one(self, query: Query) -> Context:
        boards = await self._boards.all()
        campaign = await self._store.get(query.get("name", ""))

        def has_page(row: ItemRow) -> bool:
            """A team that was made for a campaign is archived after it, and a later one may take its name."""
            board = boards.get(row.board)
            is_live = board and row.feature and (not board.agent.spawned or row.feature in board.features)
            return bool(is_live) or Node(row.board, row.feature) in self._links.archived

        row = partial(row_of, Sequence(campaign))
        return {"campaign": campaign, "summary": CampaignSummary.of(campaign), "row_of": row, "has_page": has_page}

    async def _summary(self, name: str) -> CampaignSummary:
        """A campaign that has ended is summed up once, so that the overview does not slow down as they pile up."""
        campaign, revision = await self._store.get(name), self._store.revisions[name]
        if (known := self._ended.get(name)) and known[0] == revision and known[1].campaign is campaign:
            return known[1]
        if not (summary := CampaignSummary.of(campaign)).is_open:
            self._ended[name] = revision, summary
        return summary

    async def _all(self) -> tuple[list[CampaignSummary], dict[str, str]]:
        """The open campaigns and then the latest come first. Each that cannot be read is given with the reason."""
        summaries, unreadable = [], {}
        for name in self._store.names():
            try:
                summaries.append(await self._summary(name))
            except StorageError as error:
                unreadable[name] = error.detail
        return sorted(summaries, key=lambda it: (it.is_open, it.campaign.started), reverse=True), unreadable
