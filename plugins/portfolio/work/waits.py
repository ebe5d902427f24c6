"""Checking what a link waits for beyond a merge: a tag, a command, a person's approval."""

import asyncio
import secrets
import tempfile
from collections.abc import Collection, Mapping
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from weakref import WeakValueDictionary

from pydantic_core import to_json

from protoagent.sdk import (
    Host,
    JobAccess,
    ProtoagentError,
    Question,
    digest,
    job_environment,
    last_line,
    listed,
    one_line,
    redact,
    shorten,
)

from ...project_board.api import Tags
from ..boards.client import BoardClient, feature_path
from ..boards.directory import Mirrors, find_board, mirrors_of
from ..settings import PortfolioSettings
from .draft import Draft
from .graph import Check, Graph
from .link_store import LinkStore
from .plan import blocker_standing, is_finished
from .records import NO_BLOCKER, STAGES, Link, Node, Stage, Until
from .shipped import as_shipped, done_blockers

COMMANDS_AT_ONCE = 4
NEVER_EXPIRES_S = 10**9
_COULD_NOT_RUN = (126, 127)
_YES_OR_NO = {
    "type": "object",
    "properties": {"approved": {"type": "boolean", "default": True}},
    "additionalProperties": False,
}

Due = dict[Link, str]
"""Links that are at the same stage of the same `until`, each with its blocker's merge commit."""


def due_checks(graph: Graph, mirrors: Mirrors, waiter: Node) -> list[tuple[Stage, Until, Due]]:
    """Each blocker has its own tag. One command or question serves all the links that share an `until`."""
    groups: dict[Until, list[Link]] = {}
    for link in [] if is_finished(graph, mirrors, waiter) else graph.links_from(waiter):
        if link.until:
            groups.setdefault(link.until, []).append(link)
    found: list[tuple[Stage, Until, Due]] = []
    for until, links in groups.items():
        standings = {link: blocker_standing(graph, mirrors, link) for link in links}
        merged = {link: now.merge_commit for link, now in standings.items() if now.status == "satisfied"}
        at = {
            stage: {it: commit for it, commit in merged.items() if it.next_stage(commit) == stage} for stage in STAGES
        }
        stage = next((it for it in STAGES if at[it]), None)
        declined = any(link.progress_for(commit).approval == "declined" for link, commit in merged.items())
        if stage and not declined and (stage == "tag" or len(merged) == len(links)):
            found.append((stage, until, at[stage]))
    return found


def awaiting_tags(graph: Graph, board: str) -> list[Node]:
    """The held work and features whose wait only this board's team can end."""
    links = (it for it in graph.links.values() if it.to_board == board and it.until and it.until.tag)
    waiters = (graph.resolve(it.waiter) for it in links if not (it.advisory or (it.progress and it.progress.tag)))
    return [it for it in dict.fromkeys(waiters) if it in graph.held or it in graph.holds]


class Waits:
    def __init__(self, host: Host, settings: PortfolioSettings, links: LinkStore) -> None:
        self.questions: dict[Node, set[str]] = {}
        """The open questions of each waiter."""
        self._host = host
        self._settings = settings
        self._links = links
        self._commands = asyncio.Semaphore(COMMANDS_AT_ONCE)
        self._turns: WeakValueDictionary[tuple[Node, Stage], asyncio.Lock] = WeakValueDictionary()

    async def check(self, waiter: Node, known: Mapping[str, BoardClient], stages: Collection[Stage] = STAGES) -> None:
        """Try each wait of the waiter that can be tried now, once."""
        for stage in (it for it in STAGES if it in stages):
            async with self._turns.setdefault((waiter, stage), asyncio.Lock()):
                graph = await self._links.read()
                due = [it[1:] for it in due_checks(graph, mirrors_of(known), waiter) if it[0] == stage]
                if stage == "approval":
                    await self._ask(graph, waiter, due, known)
                for until, links in due:
                    if stage == "tag":
                        await asyncio.gather(*(self._find_tag(graph, until, *it, known) for it in links.items()))
                    elif stage == "command":
                        await self._run_command(graph, waiter, until, links, known)

    async def _find_tag(
        self, graph: Graph, until: Until, link: Link, commit: str, known: Mapping[str, BoardClient]
    ) -> None:
        blocker = graph.resolve(link.blocker)
        try:
            found = await find_board(known, blocker.board).request("GET", feature_path(blocker.feature, "tags"), Tags)
        except ProtoagentError as error:
            cause = f"{blocker.board} cannot list tags; upgrade it." if error.code == "no_board" else error.detail
            return self._not_yet(graph, [link], Check("unknown", f"Its tags cannot be read: {cause}"))
        if tag := next((it for it in found.tags if fnmatchcase(it, until.tag)), None):
            return await self._record({link: commit}, tag=tag)
        return self._not_yet(graph, [link], Check("blocking", f"No tag {until.tag} contains {commit[:10]} yet."))

    async def _run_command(
        self, graph: Graph, waiter: Node, until: Until, links: Due, known: Mapping[str, BoardClient]
    ) -> None:
        try:
            shipped = await as_shipped(
                done_blockers(graph, mirrors_of(known), waiter), known, self._links.archived_repos
            )
            async with self._commands:
                with tempfile.TemporaryDirectory(prefix="protoagent-wait-", ignore_cleanup_errors=True) as holder:
                    (folder := Path(holder, "work")).mkdir()
                    (file := folder / "blockers.json").write_bytes(
                        to_json([it.model_dump() | {"path": None} for it in shipped])
                    )
                    access = JobAccess(
                        folder,
                        home="gate",
                        passing_home=Path(holder, "home"),
                        passthrough_key="portfolio.env_passthrough",
                    )
                    finished = await self._host.sandbox.run(
                        ["/bin/sh", "-e", "-c", until.command],
                        access,
                        env={**job_environment(self._settings.env_passthrough), "PROTOAGENT_BLOCKERS": str(file)},
                        timeout_s=self._settings.wait_timeout_s,
                    )
        except ProtoagentError as error:
            return self._not_yet(graph, links, Check("unknown", f"Its command cannot be run: {error.detail}"))
        if finished.ok:
            return await self._record(links, command=True)
        said = shorten(one_line(last_line(redact(finished.output))), 200)
        reason = " ".join(filter(None, (f"Its command {finished.ending}.", finished.hint, said and f"It said: {said}")))
        answered = finished.status is not None and finished.status > 0 and finished.status not in _COULD_NOT_RUN
        return self._not_yet(graph, links, Check("blocking" if answered else "unknown", reason))

    async def _ask(
        self, graph: Graph, waiter: Node, due: list[tuple[Until, Due]], known: Mapping[str, BoardClient]
    ) -> None:
        approvals, still_open = self._host.approvals, set()
        for until, links in due:
            item = graph.item_of(waiter)
            row = {"id": str(waiter), "title": item.title if item else waiter.feature}
            merged = [str(graph.resolve(it.blocker)) for it in links if it.blocker != NO_BLOCKER]
            row["description"] = (
                "Yes lets it go on." + f" {listed(merged, 10)} {'have' if merged[1:] else 'has'} merged." * bool(merged)
            )
            key = digest(*sorted(f"{link.id} {link.asking} {commit}" for link, commit in links.items()))
            question = Question(title=until.approval, items=[row], input_schema=_YES_OR_NO, timeout_s=NEVER_EXPIRES_S)
            asked = await approvals.open(f"link:{key}", question)
            if asked.state == "open":
                still_open.add(asked.id)
                self._not_yet(graph, links, Check("blocking", f"It waits for the answer to question {asked.id}."))
            elif asked.state in ("answered", "declined"):
                approved = asked.answer is not None and asked.answer.get("approved", True)
                await self._record(links, approval="approved" if approved else "declined")
            else:
                await self._links.edit(partial(_ask_anew, links=links))
        mirrors, earlier = mirrors_of(known), self.questions.pop(waiter, set())
        if any(blocker_standing(graph, mirrors, it).status == "unknown" for it in graph.links_from(waiter)):
            still_open |= earlier & {it.id for it in await approvals.pending()}
        for question_id in earlier - still_open:
            await approvals.withdraw(question_id)
        if still_open:
            self.questions[waiter] = still_open

    def _not_yet(self, graph: Graph, links: Collection[Link], check: Check) -> None:
        for link in links:
            if graph.links.get(link.id) == link and graph.checks.get(link.id) != check:
                graph.checks[link.id] = check
                self._links.changed.notify()

    async def _record(self, links: Due, **met: object) -> None:
        def record(draft: Draft) -> None:
            for link, commit in links.items():
                if (now := draft.graph.links.get(link.id)) and (now.until, now.asking) == (link.until, link.asking):
                    draft.put_link(now.changed(progress=now.progress_for(commit).changed(**met)))
                    draft.graph.checks.pop(link.id, None)

        await self._links.edit(record)


def _ask_anew(draft: Draft, links: Collection[Link]) -> None:
    for link in links:
        if now := draft.graph.links.get(link.id):
            draft.put_link(now.changed(asking=secrets.token_hex(4)))
