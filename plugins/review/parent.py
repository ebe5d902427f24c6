"""The portfolio review, from a repository to its report. The parent never reads a project's code."""

import asyncio
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from protoagent.sdk import BadInput, counted, did_you_mean, listed, utc_now, validate

from ..flows.api import Run
from .delivery.config import clone_config
from .delivery.consent import effect_of_approval
from .delivery.deliver import deliver
from .estate.snapshot import Snapshot
from .findings import LENS_SCHEMAS, SECURITY
from .inventory import Inventory, take_inventory
from .lenses.options import repository_of
from .payload import Payload
from .reports.evidence import write_evidence
from .reports.review import Review, Survey
from .result import RefusedLens
from .stages.aggregate import aggregate
from .stages.drift import Baseline, compare, read_baseline
from .stages.fan_out import Planned, plan_calls, run_calls
from .stages.follow_ups import rank_follow_ups
from .stages.questions import approve_follow_ups, choose_projects
from .stages.referrals import refer

if TYPE_CHECKING:
    from .delivery.channels import DeliveryChannels

P = TypeVar("P", bound=Payload)

PRESET = Path(__file__).with_name("portfolio-review.yaml")


def check(payload: dict[str, Any], config: dict[str, Any]) -> None:
    clone_config(config)
    read_payload(Payload, payload, config)


def read_payload(shape: type[P], payload: dict[str, Any], config: dict[str, Any]) -> P:
    knobs = validate(shape, payload, "Bad payload")
    repository_of(knobs, config)
    if unknown := [lens for lens in knobs.lens_options if lens not in LENS_SCHEMAS]:
        raise BadInput(f"lens_options names {listed(unknown)}; the lenses are {listed(LENS_SCHEMAS)}.")
    return knobs


async def portfolio_review(run: Run, channels: "DeliveryChannels | None" = None) -> dict[str, Any]:
    payload = read_payload(Payload, run.payload, run.config)
    baseline = await baseline_of(run, payload.previous_result.strip())
    survey = await run.step("inventory", lambda: _survey(run, payload), Survey)
    inventory = survey.inventory
    run.progress(f"Found {counted(inventory.count, 'project')} in {survey.name}.")
    choice = await choose_projects(run, payload, inventory, survey.name)

    callable_lenses = list(dict.fromkeys(survey.callable_lenses.values()))
    named = {survey.callable_lenses[it]: it for it in payload.lenses if it in survey.callable_lenses}
    lenses = list(named)
    refused = [
        RefusedLens(lens=lens, reason="not on the callable list", callable_lenses=callable_lenses)
        for lens in payload.lenses
        if lens not in survey.callable_lenses
    ]
    for lens in refused:
        run.progress(f"Refused {lens.lens}: this flow may start only {listed(callable_lenses)}.")

    def child_payload(call: Planned) -> dict[str, Any]:
        where = {"target_repo_path": survey.pinned.source, "commit": survey.pinned.commit, "project_path": call.project}
        return (
            ({"use_model": True} if payload.use_model else {})
            | payload.lens_options.get(call.lens, {})
            | ({"osv": payload.osv} if payload.osv and call.lens == SECURITY else {})
            | (baseline.payload_for(call, survey.pinned.remote) if baseline else {})
            | where
            | {"depth": choice.selection.depth, "as_of": str(inventory.as_of)}
        )

    calls = plan_calls(inventory.projects, choice.selection, lenses, payload.max_children)
    for call in calls:
        call.flow = named[call.lens]
    budget = await run_calls(run, calls, payload, choice.budget, child_payload)
    found = aggregate(inventory, choice.selection, choice.question, lenses, calls, lens_refused=bool(refused))
    candidates = rank_follow_ups(inventory, found)
    effect = await effect_of_approval(run.config, survey.pinned.source, len(candidates), channels)
    follow_ups, question = await approve_follow_ups(run, candidates, survey.name, effect)
    drift = compare(baseline, survey.pinned.remote, calls, found.reports) if baseline else None
    review = Review(survey, payload, choice, lenses, refused, calls, budget, found, follow_ups, question, drift)

    await asyncio.to_thread(write_evidence, run.folder, review)
    return await deliver(run, review, channels)


async def baseline_of(run: Run, path: str) -> Baseline | None:
    """Read first and kept, because this review may write into the same folder."""
    return (
        await run.step("read the baseline", lambda: asyncio.to_thread(read_baseline, path), Baseline) if path else None
    )


async def _survey(run: Run, payload: Payload) -> Survey:
    source, branch = repository_of(payload, run.config)
    known = {name: lens for name, lens in (await run.callable_presets()).items() if lens in LENS_SCHEMAS}
    allowed = payload.model_copy(update={"lenses": [known[it] for it in payload.lenses if it in known]})
    with tempfile.TemporaryDirectory(prefix="protoagent-review-") as scratch:
        snapshot = await Snapshot.open(source, Path(scratch) / "snapshot", branch=branch, ask_dirty=False)
        return (await survey_of(snapshot, allowed)).model_copy(update={"callable_lenses": known})


async def survey_of(snapshot: Snapshot, payload: Payload) -> Survey:
    now = utc_now().replace(microsecond=0)
    inventory, git_version, _ = await asyncio.gather(
        take_inventory(snapshot, payload, payload.as_of or now.date()),
        snapshot.git.run("version"),
        snapshot.ask_dirty(),
    )
    _check_named_projects(payload, inventory)
    return Survey(
        run_at=now,
        pinned=snapshot.pinned,
        git_version=git_version.removeprefix("git version "),
        inventory=inventory,
        referrals=await refer(snapshot, payload, inventory) if SECURITY in payload.lenses else None,
    )


def _check_named_projects(payload: Payload, inventory: Inventory) -> None:
    known = {project.path for project in inventory.projects}
    for path in payload.projects or ():
        if path not in known:
            hint = did_you_mean(path, known) or " (include_paths makes any folder one)"
            raise BadInput(
                f"{path} is not one of the {len(known)} projects that were found{hint}.", code="unknown_project"
            )
