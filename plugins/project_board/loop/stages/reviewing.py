"""The step in which a second reader, the `reviewer`, judges the change against its spec."""

from contextlib import AsyncExitStack

from protoagent.sdk import digest, redact

from ....delegates.api import Delegate, Job, Outcome
from ....forges.api import NotYet
from ...checks.verdicts import question, verdict_of
from ...records.work import Feedback
from .. import texts
from ..build import Build, GiveUp
from .runs import book_run

MAX_DIFF_CHARS = 400_000
_WAY_OUT = "Unblock it to try again, or read and merge its branch yourself."


async def second_read(build: Build) -> None:
    work, reviewer = build.work, build.team.crew.reviewer
    key = digest("reviewer", texts.spec_digest(await build.row()), await build.history.tree(work.head))
    if reviewer and key not in work.passed_trees:
        outcome = await _ask(build, reviewer)
        if outcome.trouble:
            raise NotYet(build.team.crew.objection_to(reviewer))
        verdict = None if outcome.failure else verdict_of(outcome.text)
        said = Feedback(kind="reviewer", id=f"reviewer:{work.head}", summary="", detail=outcome.text)
        if verdict == "reject":
            await build.send_back(said.model_copy(update={"summary": "The reviewer rejected the work."}))
            return
        if verdict is None:
            summary = f"The reviewer {outcome.failure or 'gave no verdict'}, so the work is not approved."
            raise GiveUp(texts.with_last_words(said.model_copy(update={"summary": summary})), _WAY_OUT)
        work.note_passed(key)
        await build.note("approved", f"The reviewer approved {work.head[:10]}.")
    work.stage = "offer"
    await build.save()


async def _ask(build: Build, reviewer: Delegate) -> Outcome:
    team, head, base = build.team, build.work.head, await build.base()
    if hold := await team.hold() or team.crew.objection_to(reviewer):
        raise NotYet(hold)
    if reviewer.edits_files:
        await team.sandbox.require()
    options = ("-r", "--patch", "--find-renames", "--no-ext-diff", "--no-textconv")
    diff = await build.history.git.run("diff-tree", *options, await build.history.fork(base, head), head)
    if len(diff) > MAX_DIFF_CHARS:
        raise GiveUp(f"The change is longer than the {MAX_DIFF_CHARS:,} characters that a reviewer is given.", _WAY_OUT)
    prompt = question(await build.feature(), redact(diff).encode(errors="replace").decode())
    async with AsyncExitStack() as stack:
        await build.take_slot(stack, team.shared.coders, "coders")
        checkout = build.repository.checkouts.fresh(build.id, head, base)
        job = Job(
            prompt=prompt,
            folder=await stack.enter_async_context(checkout) if reviewer.edits_files else None,
            read=build.repository.checkouts.borrowed,
            read_only=True,
            env={"PROTOAGENT_FEATURE_ID": build.id},
            timeout_s=team.settings.coder_timeout_s,
            subject=build.id,
            on_waiting=build.delay,
            on_output=team.logs.writer(build.id, f"review of {head[:10]}"),
        )
        return await (await book_run(build)).run(reviewer, job)
