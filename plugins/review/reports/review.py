"""A finished review, with everything that its files are written from."""

import platform
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from protoagent.sdk import VERSION, Model, omitted_if_empty

from ..estate.snapshot import Pinned, without_credentials
from ..findings import LENS_SCHEMAS, SECURITY, Check, Finding, Referrals
from ..inventory import Inventory
from ..payload import Payload, PresetName
from ..result import (
    Budget,
    Call,
    Discovery,
    Drift,
    FanOut,
    FollowUp,
    GitFacts,
    QuestionRow,
    RefusedLens,
    Result,
    Runner,
)
from ..stages.aggregate import Aggregate
from ..stages.fan_out import CHILD_CAP, PROJECT_CAP, Planned
from ..stages.questions import Asked, Choice
from ..standing import standing_of


class Survey(Model):
    """What the first step of a review settles, and every later step reuses."""

    run_at: datetime
    pinned: Pinned
    git_version: str
    inventory: Inventory
    referrals: Referrals | None = None
    callable_lenses: dict[str, str] = {lens: lens for lens in LENS_SCHEMAS}
    """The lens that each name on the flow's callable list stands for. A clone has a name of its own."""

    @property
    def name(self) -> str:
        return self.pinned.name


class ProjectFinding(Finding):
    project: str
    lens: str
    referral: bool = omitted_if_empty(default=False)


@dataclass(frozen=True)
class Review:
    survey: Survey
    payload: Payload
    choice: Choice
    lenses: list[str]
    refused: list[RefusedLens]
    calls: Sequence[Planned]
    budget: Budget
    found: Aggregate
    follow_ups: list[FollowUp]
    follow_up_question: Asked
    drift: Drift | None

    @property
    def preset(self) -> PresetName:
        return self.payload.preset

    @property
    def referrals(self) -> Referrals | None:
        return self.survey.referrals

    def findings(self) -> list[ProjectFinding]:
        """The referrals first. One that a project's own security lens reports too stands once, as that lens's."""
        by_lenses = [
            ProjectFinding(project=project, lens=lens, **dict(finding))
            for (project, lens), report in self.found.reports.items()
            for finding in report.findings
        ]
        reported = {it.id for it in by_lenses}
        return [
            ProjectFinding(**dict(it) | {"project": it.project or ".", "lens": SECURITY, "referral": True})
            for it in (self.referrals.findings if self.referrals else ())
            if it.id not in reported
        ] + by_lenses

    def result(self, runner: Runner) -> Result:
        pinned, approved = self.survey.pinned, sum(it.status == "approved" for it in self.follow_ups)
        totals = {"follow_ups_total": len(self.follow_ups), "follow_ups_approved": approved}
        commit = pinned.commit if pinned.has_history else None
        result = Result(
            flow=self.preset,
            run_at=self.survey.run_at,
            git=GitFacts(remote=pinned.remote, commit=commit, branch=pinned.branch, dirty=pinned.dirty),
            tool_versions={"protoagent": VERSION, "git": self.survey.git_version, "python": platform.python_version()},
            inputs_declared=self._inputs(),
            runner=runner,
            discovery=Discovery.model_validate(self.survey.inventory.model_dump()),
            selection=self.choice.selection,
            budget=self.budget,
            questions=[QuestionRow(**dict(it)) for it in (self.choice.question, self.follow_up_question)],
            fan_out=self._fan_out(),
            projects=self.found.projects,
            follow_ups=self.follow_ups,
            coverage=self.found.coverage,
            rollup=self.found.rollup.model_copy(update=totals),
            drift=self.drift,
            verdict=self.found.verdict,
            referrals=self.referrals,
            checks=self._checks(),
        )
        result.standing = standing_of(result)
        return result

    def _inputs(self) -> dict[str, Any]:
        given = self.payload.model_dump(mode="json", exclude_unset=True, exclude={"lens_options"})
        given |= {"lens_options": sorted(self.payload.lens_options)} if self.payload.lens_options else {}
        given |= {"repository_url": without_credentials(url)} if (url := self.payload.repository_url) else {}
        return given | {"as_of": self.survey.inventory.as_of.isoformat()}

    def _fan_out(self) -> FanOut:
        children = [call.child for call in self.calls if call.child]
        return FanOut(
            lenses=self.lenses,
            lenses_refused=self.refused,
            child_cap=None if self.preset == "full-review" else self.payload.max_children,
            max_cost_usd_per_child=self.payload.max_cost_usd_per_child,
            children_planned=self.found.coverage.lens_runs_planned,
            children_started=len(children),
            children_over_cap=[
                Call(project=it.project, lens=it.lens) for it in self.calls if it.held_back in (PROJECT_CAP, CHILD_CAP)
            ],
            parked=any(child.execution_id for child in children),
            wait_expired=[it.execution_id for it in children if it.state == "EXPIRED" and it.execution_id],
        )

    def _checks(self) -> list[Check]:
        inventory, coverage, selection = self.survey.inventory, self.found.coverage, self.choice.selection
        planned, completed = coverage.lens_runs_planned, coverage.lens_runs_completed
        return [
            Check(
                name="discovery_complete",
                passed=not (inventory.depth_cap_hit or inventory.include_paths_missing),
                details=f"{inventory.count} projects; {len(inventory.dirs_truncated_at_cap)} folders cut at the cap",
            ),
            Check(
                name="history_available", passed=inventory.history == "whole", details=f"history: {inventory.history}"
            ),
            Check(
                name="selection_resolved",
                passed=selection.source != "expired_default",
                details=f"{len(selection.selected)} selected; source: {selection.source}",
            ),
            Check(
                name="lenses_ran",
                passed=bool(planned) and planned == completed and not self.refused,
                skipped=not planned,
                details=f"{completed} of {planned} planned lens runs completed",
            ),
        ]
