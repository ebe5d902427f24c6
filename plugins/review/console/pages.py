import asyncio
from collections import Counter
from pathlib import Path

from protoagent.sdk import Context, Model, NotFound, Page, Pages, Query

from ...flows.api import Flows, History
from ..findings import SEVERITIES, Severity
from ..reports.standing import standing_of
from ..result import Artifacts, Result

PRESETS = ("portfolio-review", "full-review")
SHOWN_REVIEWS = 50
SHOWN_FINDINGS = 200


class _Finding(Model):
    project: str
    lens: str
    severity: Severity
    title: str
    evidence: str


class _Findings(Model):
    findings: list[_Finding]


def review_pages(flows: Flows, history: History) -> Pages:
    async def reviews(_: Query) -> Context:
        ours = [it for it in await flows.all() if it.preset in PRESETS]
        runs = [run for it in ours for run in await history.latest(it.slug, SHOWN_REVIEWS)]
        runs = sorted(runs, key=lambda it: it.created_at, reverse=True)[:SHOWN_REVIEWS]
        standings = {it.id: standing_of(Result.model_validate(it.result)) for it in runs if it.result}
        lens_of = {name: it.preset for it in await flows.all() for name in (it.id, it.slug)}
        context = {"flows": ours, "runs": runs, "standings": standings, "lens_of": lens_of}
        return context | ({"refresh_s": 2} if any(not it.ended_at for it in runs) else {})

    async def review(query: Query) -> Context:
        run = await history.detail(query.get("id", ""))
        if run.result and run.result.get("flow") not in PRESETS:
            raise NotFound(f"Execution {run.id} is not a review; open one from Reviews.")
        findings = await asyncio.to_thread(_findings, await history.folder(run.id)) if run.result else []
        words = query.get("q", "").casefold().split()
        found = [it for it in findings if all(word in " ".join(dict(it).values()).casefold() for word in words)]
        found.sort(key=lambda it: SEVERITIES.index(it.severity))
        context = {"run": run, "findings": found[:SHOWN_FINDINGS], "found": len(found)}
        context["is_full"] = any(it.slug == run.flow and it.preset == "full-review" for it in await flows.all())
        context["by_severity"] = Counter(it.severity for it in findings)
        context["standing"] = standing_of(Result.model_validate(run.result)) if run.result else None
        return context | ({} if run.ended_at else {"refresh_s": 1})

    return Pages(
        [
            Page("reviews", "review/reviews.html", reviews, "Reviews", 50),
            Page("review", "review/review.html", review, "Reviews"),
        ]
    )


def _findings(folder: Path) -> list[_Finding]:
    try:
        return _Findings.model_validate_json((folder / Artifacts().findings).read_bytes()).findings
    except FileNotFoundError:
        raise NotFound(f"This review's evidence is no longer in {folder}; start the review again.") from None
