"""The reviews, the form that starts one, one review, and one of its findings."""

import asyncio
import json

from protoagent.sdk import BadInput, Context, Host, NotFound, Page, Pages, Query

from ...flows.api import Execution, Flow, Flows, History, page_of
from ..delivery.boards import board_mismatch
from ..delivery.channels import DeliveryChannels
from ..delivery.config import config_or_fault
from ..delivery.places import places_of
from ..estate.repository import Reviewed
from ..findings import DOCS, HEALTH, LENS_SCHEMAS
from ..full.payload import FullPayload
from ..lenses.options import Repository
from ..payload import MAX_CHILDREN, MAX_PROJECTS, Payload
from ..presentation import PRESETS, source_of, subject_of
from ..reports.cover import LENS_NAMES
from ..reports.stored import StoredReview
from ..result import Result
from ..standing import standing_of
from ..tools import last_config_of, review_run
from .reading import count_findings, finding_view, result_view

OFFERED_AS_PREVIOUS = 100
_ON_THE_FORM = {
    *Repository.model_fields,
    *("lenses", "projects", "root_path", "max_depth", "include_paths", "exclude_paths", "depth", "as_of", "osv"),
    *("max_projects", "max_children", "max_cost_usd", "max_cost_usd_per_child", "child_timeout_seconds"),
    *("use_model", "use_cache", "previous_result"),
}


class ReviewPages:
    def __init__(self, host: Host, flows: Flows, history: History, channels: DeliveryChannels) -> None:
        self._host = host
        self._flows = flows
        self._history = history
        self._channels = channels

    def pages(self) -> Pages:
        pages = [
            Page("reviews", "review/reviews.html", self.reviews, "Reviews", 50),
            Page("start-review", "review/start.html", self.start, "Reviews"),
            Page("review", "review/review.html", self.review, "Reviews"),
            Page("finding", "review/finding.html", self.finding, "Reviews"),
        ]
        return Pages(pages)

    async def reviews(self, query: Query) -> Context:
        runs = page_of(await self._history.of_presets(PRESETS), query)
        whole = {it.id: await self._history.get(it.id) for it in runs.rows}
        results = {key: Result.model_validate(it.result) for key, it in whole.items() if it.result}
        flows = await self._review_flows()
        warnings = await asyncio.gather(*map(self._flows.warnings_about, flows))
        return {
            "runs": runs,
            "subjects": {key: subject_of(it) for key, it in whole.items()},
            "results": results,
            "standings": {key: standing_of(it) for key, it in results.items()},
            "findings": {
                key: await asyncio.to_thread(count_findings, await self._history.folder(key)) for key in results
            },
            "set_ups": [(it, *config_or_fault(it.config), said) for it, said in zip(flows, warnings, strict=True)],
            "boards": await self._boards(),
        }

    async def start(self, query: Query) -> Context:
        """`again` names a review whose settings fill the form."""
        flows = await self._review_flows()
        again = await review_run(self._history, query["again"]) if query.get("again") else None
        flow = _flow_of(again, flows) if again else await self._flows.get(query.get("flow") or PRESETS[0])
        if flow.preset not in PRESETS:
            raise NotFound(f"{flow.slug} is not a review; run it from Flows.")
        is_full, given = flow.preset == "full-review", again.payload if again else {}
        delivery, fault = config_or_fault((again.definition if again and again.definition else flow).config)
        source = source_of(again) if again else next((it.url for it in delivery.repositories), "")
        others = {key: value for key, value in given.items() if key not in _ON_THE_FORM}
        finished = [it for it in await self._history.of_presets(PRESETS) if it.state == "SUCCEEDED"]
        return {
            "flows": flows,
            "flow": flow,
            "is_full": is_full,
            "again": again,
            "given": _knobs_of(again) if again else {},
            "others": json.dumps(others, indent=2, ensure_ascii=False) if others else "",
            "defaults": dict(FullPayload() if is_full else Payload()),
            "most": {"max_projects": MAX_PROJECTS, "max_children": MAX_CHILDREN},
            "lenses": await self._lenses(flow, again),
            "finished": finished[:OFFERED_AS_PREVIOUS],
            "delivery": delivery,
            "fault": fault,
            "mismatch": await board_mismatch(self._channels, delivery.follow_up_filing, source),
            "boards": await self._boards(),
        }

    async def review(self, query: Query) -> Context:
        run = await review_run(self._history, query.get("id", ""))
        context = {
            "run": await self._history.detail(run.id),
            "entry": self._history.listed(run),
            "repeats": await self._history.repeats_of(run.id),
            "subject": subject_of(run),
            "delivery": config_or_fault(last_config_of(run))[0],
            "boards": await self._boards(),
            "result": None,
            "unreadable": "",
        }
        if run.result:
            try:
                stored = await self._stored(run)
                return context | await asyncio.to_thread(result_view, stored, query) | await self._filed(run, stored)
            except (NotFound, BadInput) as error:  # Its trouble can be dismissed even when its files are lost.
                return context | {"unreadable": error.detail}
        return context | ({} if run.ended_at else {"refresh_s": 1})

    async def finding(self, query: Query) -> Context:
        run = await review_run(self._history, query.get("review", ""))
        stored = await self._stored(run)
        found = await asyncio.to_thread(finding_view, stored, query)
        return (
            {"run": run, "subject": subject_of(run), "boards": await self._boards()}
            | found
            | await self._filed(run, stored)
        )

    async def _filed(self, run: Execution, stored: StoredReview) -> Context:
        pinned = await asyncio.to_thread(stored.pinned, source_of(run))
        return {"places": await places_of(stored.result, Reviewed(pinned), self._channels)}

    async def _stored(self, run: Execution) -> StoredReview:
        return StoredReview(await self._history.folder(run.id))

    async def _review_flows(self) -> list[Flow]:
        return [it for it in await self._flows.all() if it.preset in PRESETS]

    async def _boards(self) -> list[str]:
        return [it.name for it in await self._host.fleet.agents()] if "portfolio" in self._host.plugins.loaded else []

    async def _lenses(self, flow: Flow, again: Execution | None) -> list[tuple[str, str, bool]]:
        """For each that the flow may run: its name in the payload, what people call it, and whether it is ticked."""
        is_full = flow.preset == "full-review"
        known = {name: it for it in await self._flows.all() if it.preset in LENS_SCHEMAS for name in (it.id, it.slug)}
        names = LENS_SCHEMAS if is_full else [it.flow for it in flow.callable_flows]
        ticked = _knobs_of(again, whole=True)["lenses"] if again else LENS_SCHEMAS if is_full else (DOCS, HEALTH)
        return [
            (
                it.slug,
                LENS_NAMES[it.preset].capitalize() + f" ({it.slug})" * (it.id != it.preset),
                not {it.id, it.slug, it.preset}.isdisjoint(ticked),
            )
            for name in names
            if (it := known.get(name))
        ]


def _flow_of(run: Execution, flows: list[Flow]) -> Flow:
    """The flow that it ran, or the preset if that variant has been deleted."""
    assert run.definition
    by_id = {it.id: it for it in flows}
    return by_id.get(run.definition.id) or by_id[run.definition.preset]


def _knobs_of(run: Execution, *, whole: bool = False) -> Context:
    """Its payload in one spelling. With `whole`, the defaults too."""
    shape = FullPayload if run.definition and run.definition.preset == "full-review" else Payload
    return shape.model_validate(run.payload).model_dump(mode="json", exclude_unset=not whole)
