"""The flows, one flow, and one execution."""

import asyncio
import json
from collections.abc import Sequence

from protoagent.sdk import Concern, Context, Page, Pages, Query, counted

from ..actions.history import History
from ..actions.views import flow_view
from ..running.catalog import Flows
from ..storage.evidence import evidence_files
from .paging import page_of

SHOWN_FILES = 200


class FlowPages:
    def __init__(self, flows: Flows, history: History) -> None:
        self._flows = flows
        self._history = history

    def pages(self) -> Pages:
        pages = [
            Page("flows", "flows/flows.html", self.listing, "Flows", 115),
            Page("flow", "flows/flow.html", self.flow, "Flows"),
            Page("execution", "flows/execution.html", self.execution, "Flows"),
        ]
        return Pages(pages, changes=[self._history.changed, self._flows.changed], concerns=self.concerns)

    async def listing(self, query: Query) -> Context:
        known = await self._flows.all()
        return {"flows": [flow_view(it, known) for it in known], "runs": page_of(await self._history.all(), query)}

    async def flow(self, query: Query) -> Context:
        flow, known = await self._flows.get(query.get("id", "")), await self._flows.all()
        views = [flow_view(it, known) for it in known]
        return {
            "flow": flow_view(flow, known),
            "flows": views,
            "config": _as_text(flow.config),
            "warnings": await self._flows.warnings_about(flow),
            "callers": [
                it["slug"] for it in views if any(row["resolves_to"] == flow.slug for row in it["callable_flows"])
            ],
            "start_page": self._flows.registered[flow.preset].presentation.start_page,
            "runs": page_of(await self._history.of_flow(flow.id), query),
        }

    async def execution(self, query: Query) -> Context:
        run = await self._history.detail(query.get("id", ""))
        files = await asyncio.to_thread(evidence_files, await self._history.folder(run.id))
        return {
            "run": run,
            "entry": self._history.listed(await self._history.get(run.id)),
            "repeats": await self._history.repeats_of(run.id),
            "payload": _as_text(run.payload),
            "result": _as_text(run.result),
            "files": list(files.items())[:SHOWN_FILES],
            "file_count": len(files),
        } | ({} if run.ended_at else {"refresh_s": 1})

    async def concerns(self) -> Sequence[Concern]:
        return [
            Concern(
                f"execution-{latest.id}",
                latest.trouble.state,
                latest.title,
                latest.trouble.detail + f" Likewise in {counted(len(earlier), 'earlier execution')}." * bool(earlier),
                latest.url,
            )
            for latest, *earlier in await self._history.in_trouble()
            if latest.trouble
        ]


def _as_text(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)
