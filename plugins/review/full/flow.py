"""The full review, from a repository to its report. It asks for no selection, and starts no other flow."""

import asyncio
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from protoagent.sdk import BadInput, Model, counted, listed, utc_now, validate

from ...flows.api import Child, Run
from ..delivery.config import clone_config
from ..delivery.consent import effect_of_approval
from ..delivery.deliver import deliver
from ..estate.layout import is_under
from ..estate.snapshot import Snapshot
from ..findings import LENS_SCHEMAS, SECURITY, Finding, Referrals
from ..lenses.catalog import LENSES
from ..lenses.model.agents import OpenAgent, instance_agent
from ..lenses.model.notes import ModelNotes
from ..lenses.model.reading import read_with_model
from ..lenses.options import repository_of
from ..lenses.security.options import SecurityOptions
from ..lenses.security.osv.sources import VARIABLE, chosen_source
from ..parent import baseline_of, read_payload, survey_of
from ..reports.evidence import write_evidence
from ..reports.review import Review, Survey
from ..stages.aggregate import aggregate
from ..stages.drift import Baseline, compare
from ..stages.fan_out import Planned
from ..stages.questions import approve_follow_ups, choose_all
from .batch import run_tasks
from .cache import ResultCache, advisories_stamp, is_lasting, keep, recall
from .payload import SELECTING_KNOBS, FullPayload
from .ranking import rank_by_stakes
from .tasks import Task

if TYPE_CHECKING:
    from ..delivery.channels import DeliveryChannels

PRESET = Path(__file__).with_name("full-review.yaml")
EVERY_FILE = 10**9


class _Ended(Model):
    children: list[Child]


def check(payload: dict[str, Any], config: dict[str, Any]) -> None:
    clone_config(config)
    _read_payload(payload, config)


def _read_payload(payload: dict[str, Any], config: dict[str, Any]) -> FullPayload:
    knobs = read_payload(FullPayload, payload, config)
    if given := [it for it in SELECTING_KNOBS if it in knobs.model_fields_set]:
        mend = "narrow it with root_path or exclude_paths"
        raise BadInput(f"A full review takes every project, so it has no {listed(given)}; {mend}.")
    if unknown := [it for it in knobs.lenses if it not in LENS_SCHEMAS]:
        raise BadInput(f"lenses names {listed(unknown)}; the lenses are {listed(LENS_SCHEMAS)}.")
    for lens, options in knobs.lens_options.items():
        validate(LENSES[lens].options, options, f"Bad lens_options for {lens}")
    return knobs


async def full_review(
    run: Run, channels: "DeliveryChannels | None" = None, open_agent: OpenAgent = instance_agent
) -> dict[str, Any]:
    payload = _read_payload(run.payload, run.config)
    baseline = await baseline_of(run, payload.previous_result.strip())
    with tempfile.TemporaryDirectory(prefix="protoagent-review-") as scratch:
        work = _Work(run, payload, baseline, Path(scratch))
        survey = await run.step("inventory", work.survey, Survey)
        inventory = survey.inventory
        run.progress(f"Found {counted(inventory.count, 'project')} in {survey.name}.")
        calls = [Planned(project.path, lens) for project in inventory.projects for lens in payload.lenses]
        notes = await work.read_with_model(survey, calls, open_agent) if payload.use_model else {}
        ended = await run.step("run the lenses", lambda: work.run_lenses(survey, calls, notes), _Ended)
    for call, child in zip(calls, ended.children, strict=True):
        call.child = child
    choice = choose_all(payload, inventory, [it.cost_usd for it in notes.values()], await run.spent())
    found = aggregate(inventory, choice.selection, choice.question, payload.lenses, calls, lens_refused=False)
    candidates = rank_by_stakes(inventory, found)
    effect = await effect_of_approval(run.config, survey.pinned.source, len(candidates), channels)
    follow_ups, question = await approve_follow_ups(run, candidates, survey.name, effect)
    drift = compare(baseline, survey.pinned.remote, calls, found.reports) if baseline else None
    review = Review(
        survey, payload, choice, payload.lenses, [], calls, choice.budget, found, follow_ups, question, drift
    )
    await asyncio.to_thread(write_evidence, run.folder, review)
    return await deliver(run, review, channels)


def _share_of(referrals: Referrals | None, project: str) -> dict[str, Any]:
    """Secrets and workflows were checked once, for the whole repository. Each project's lens reports its own."""
    assert referrals
    own = [it.model_dump(include=set(Finding.model_fields)) for it in referrals.findings if it.project == project]
    unseen = ["secret", "workflow"] if referrals.failure else []
    unseen = unseen or ["workflow"] * (bool(referrals.unchecked) and not referrals.workflows_audited)
    return {"hygiene": False, "referrals": own, "not_looked_for": unseen}


@dataclass
class _Work:
    """The steps that read the repository. They share one snapshot, which the first that needs it opens."""

    run: Run
    payload: FullPayload
    baseline: Baseline | None
    scratch: Path
    _snapshot: Snapshot | None = None
    _cache: ResultCache | None = None

    async def survey(self) -> Survey:
        now = utc_now().replace(microsecond=0)
        payload = self.payload.with_table().model_copy(update={"as_of": self.payload.as_of or now.date()})
        snapshot = await self._open(None)
        place = self._cache.place("survey", payload) if self._cache else None
        if not (survey := recall(place, Survey)):
            survey = await survey_of(snapshot, payload)
            if not (found := survey.referrals) or (not found.failure and is_lasting(found.unchecked)):
                keep(place, survey)
        survey.run_at = now
        survey.inventory.eol_table = "built-in" if self.payload.eol_runtimes is None else "payload"
        survey.inventory.eol_dated = payload.eol_dated
        return survey

    async def read_with_model(
        self, survey: Survey, calls: Sequence[Planned], open_agent: OpenAgent
    ) -> dict[str, ModelNotes]:
        """A step for each reading, so that a restart pays for none twice. The projects that matter most go first."""

        async def read(call: Planned) -> ModelNotes:
            ceiling, spent = self.payload.max_cost_usd, await self.run.spent()
            if ceiling is not None and spent and spent >= ceiling:
                return ModelNotes(status="stopped", problem="No model read it, since max_cost_usd was spent.")
            options = validate(LENSES[call.lens].options, self._lens_payload(survey, call), "The payload")
            # The reading counts from what the run has spent, and here that includes the earlier readings.
            upto = spent + min(self.payload.max_cost_usd_per_child, options.max_cost_usd)
            options = options.model_copy(update={"max_cost_usd": upto if ceiling is None else min(upto, ceiling)})
            return await read_with_model(self.run, open_agent, await self._open(survey), options, call.lens)

        weights = {it.path: it.stakes.weight if it.stakes else 0 for it in survey.inventory.projects}
        return {
            call.label: await self.run.step(f"model {call.label}", partial(read, call), ModelNotes)
            for call in sorted(calls, key=lambda it: -weights[it.project])
        }

    async def run_lenses(self, survey: Survey, calls: Sequence[Planned], notes: dict[str, ModelNotes]) -> _Ended:
        snapshot, tasks = await self._open(survey), []
        security = SecurityOptions.model_validate(self.payload.lens_options.get(SECURITY, {}))
        try:
            source = chosen_source(self.payload.osv or security.osv)
        except ValueError as error:
            raise BadInput(f"{VARIABLE} {error}.") from None
        advisories = await asyncio.to_thread(advisories_stamp, source)
        table = self.payload.with_table().model_dump(mode="json", include={"eol_runtimes"})
        for call in calls:
            outermost = {"is_outermost": call.project == survey.inventory.root}
            added = table | outermost | _share_of(survey.referrals, call.project) if call.lens == SECURITY else {}
            task = Task(lens=call.lens, payload=self._lens_payload(survey, call) | added, notes=notes.get(call.label))
            if self._cache and not task.notes and (advisories or call.lens != SECURITY):
                task.kept_at = self._cache.place(task, advisories if call.lens == SECURITY else None)
            tasks.append(task)
        timeout_s = self.payload.child_timeout_seconds
        return _Ended(children=await run_tasks(tasks, snapshot, self.scratch / "tasks", timeout_s, self.run.progress))

    def _lens_payload(self, survey: Survey, call: Planned) -> dict[str, Any]:
        payload, own = self.payload, self.payload.lens_options.get(call.lens, {})
        folder = "" if call.project == "." else call.project
        inside = [it.path for it in survey.inventory.projects if it.path != call.project and is_under(it.path, folder)]
        return (
            ({} if "depth" in payload.model_fields_set else {"max_files_opened": EVERY_FILE})
            | own
            | ({"osv": payload.osv} if payload.osv and call.lens == SECURITY else {})
            | (self.baseline.payload_for(call, survey.pinned.remote) if self.baseline else {})
            | {"project_path": call.project, "depth": payload.depth, "as_of": str(survey.inventory.as_of)}
            | {"other_folders": sorted({*inside, *payload.exclude_paths} - {"."})}
        )

    async def _open(self, survey: Survey | None) -> Snapshot:
        """After a restart the survey says which commit it was."""
        if not self._snapshot:
            source, branch = repository_of(self.payload, self.run.config)
            commit = survey.pinned.commit if survey else ""
            self._snapshot = await Snapshot.open(source, self.scratch / "snapshot", commit=commit, branch=branch)
            self._cache = await ResultCache.open(self._snapshot) if self.payload.use_cache else None
        return self._snapshot
