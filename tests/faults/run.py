"""One run: let the work out as the faults land, let the fleet settle, and judge what is left."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from random import Random

from tests.faults import proxy
from tests.faults.checks import violations
from tests.faults.evidence import Evidence, gather, leftovers, merges_in_feed
from tests.faults.fleet import Fleet
from tests.faults.graph import make_waves
from tests.faults.injuries import INJURIES, Injury
from tests.faults.person import Person, ask
from tests.faults.record import Record
from tests.faults.victims import rows_of
from tests.support.daemons import BOARD

WEIGHTS = {kind: weight for kind, (_, _, weight) in INJURIES.items()} | dict.fromkeys(proxy.KINDS, 1)
MEAN_GAP_S = 0.15
LEAD = 10
"""By how many features' share the faults may be ahead of the merges."""
STALLED_S = 90
"""Longer than any of the daemon's waits between tries."""


@dataclass(frozen=True)
class Plan:
    seed: int
    faults: int
    held: int = 100
    teams: int = 5
    local: int = 2
    """How many of the teams are the PM's own, in a team host. The others are remotes."""
    keys: bool = True
    kinds: tuple[str, ...] = tuple(WEIGHTS)


@dataclass
class Outcome:
    plan: Plan
    pieces: list
    record: Record
    evidence: Evidence
    seconds: float

    @property
    def violations(self):
        return violations(self.pieces, self.record, self.evidence)

    def __str__(self):
        record, broken = self.record, self.violations
        merged = sum(len(repo.starts) for repo in self.evidence.repos.values())
        lines = [
            f"Seed {self.plan.seed}: {record.landed} faults in {self.seconds:.0f} s",
            f"{record.during_work} of them while work was open",
            *(f"  {record.faults[kind]:5} {kind}" for kind in self.plan.kinds),
            f"On the team host: {', '.join(f'{n} {kind}' for kind, n in sorted(record.on_host.items())) or 'none'}",
            f"{merged} merged of {len(self.pieces)} features, {self.plan.held} of them held",
            f"{len(record.acknowledged) + len(record.commits)} acknowledged writes",
            f"{record.unblocked.total()} times a feature was blocked, and was unblocked",
            *(f"  {times:5} {reason}" for reason, times in record.unblocked.most_common()),
            f"{record.stashed} times a merge was cut short in a checkout, and what it left was stashed",
            *(f"BROKEN {check}: {it}" for check, found in broken.items() for it in found),
        ]
        return "\n".join(lines if broken else [*lines, "Every check passed"])


class Run:
    def __init__(self, plan, folder):
        self._plan = plan
        self._random = Random(plan.seed)
        boards = [f"team-{number}" for number in range(plan.teams)]
        self._waves = make_waves(self._random, boards, plan.held)
        self._pieces = [piece for wave in self._waves for piece in wave.pieces]
        self._record = Record(folder / "faults.log")
        self._fleet = Fleet(folder, boards, plan.local, self._record, plan.keys)
        self._calm, self._ended = threading.Event(), threading.Event()
        self._person = Person(self._fleet, self._record, self._ended)
        self._pool = ThreadPoolExecutor(64)
        self._out = []
        """The waves that have been let out."""
        self._merged = set()
        self._moved_at = time.monotonic()

    def __call__(self):
        started = time.monotonic()
        try:
            self._fleet.start()
            self._person.prepare(self._waves)
            users = [self._pool.submit(it) for it in (self._give_work, self._use_boards, self._watch_progress)]
            self._inject()
            while not self._is_settled() and not self._is_stalled():
                time.sleep(0.3)
            self._ended.set()
            for user in users:
                user.result()
            evidence = gather(self._fleet)
        finally:
            self._ended.set()
            self._pool.shutdown()
            self._fleet.close()
        return Outcome(self._plan, self._pieces, self._record, evidence, time.monotonic() - started)

    def _inject(self):
        """Faults keep step with the work: each wave has its share, and the next wave waits for that."""
        plan, injuries = self._plan, []
        while self._record.landed < plan.faults and not self._is_stalled() and not self._is_beyond_harm():
            time.sleep(self._random.expovariate(1 / MEAN_GAP_S))
            if self._record.landed >= plan.faults * (len(self._merged) + LEAD) / len(self._pieces):
                continue
            kind, daemon = self._owed_to_host() or self._draw()
            if kind in proxy.KINDS:
                self._fleet.proxies[daemon.name].arm(kind)
                continue
            injury = Injury(kind, daemon, self._fleet.host, Random(self._random.random()), self._record)
            if injury.turn.acquire(blocking=False):
                injuries.append(self._pool.submit(injury))
        for it in self._fleet.proxies.values():
            it.disarm()
        for injury in injuries:
            injury.result()
        self._calm.set()
        self._moved_at = time.monotonic()

    def _draw(self):
        fleet, kinds = self._fleet, self._plan.kinds
        [kind] = self._random.choices(kinds, [WEIGHTS[it] for it in kinds])
        if kind in proxy.KINDS:
            return kind, self._random.choice(fleet.remotes)
        on_a_board = INJURIES[kind][1] == "board"
        return kind, self._random.choice(list(fleet.teams.values()) if on_a_board else fleet.processes)

    def _owed_to_host(self):
        """Halfway through, the team host gets each fault that chance has spared it, so that short runs have all."""
        plan = self._plan
        owed = [it for it in ("full disk", "SIGSTOP", "SIGKILL") if it in plan.kinds and not self._record.on_host[it]]
        return (owed[0], self._fleet.host) if owed and plan.local and self._record.landed > plan.faults / 2 else None

    def _give_work(self):
        dispatches = []
        for number, wave in enumerate(self._waves):
            share = self._plan.faults * number / len(self._waves)
            while self._record.landed < share and self._record.work_is_open and not self._calm.is_set():
                if self._ended.wait(0.05):
                    return
            self._out.append(wave)
            self._record.work_is_open = True
            dispatches.append(self._pool.submit(self._person.dispatch, wave.direct))
            self._person.let_out(wave)
        for dispatch in dispatches:
            dispatch.result()

    def _use_boards(self):
        random, teams = Random(self._plan.seed), list(self._fleet.teams.values())
        while not self._ended.wait(0.2):
            team = random.choice(teams)
            self._person.unblock(team)
            self._person.clear_the_way(team)
            if not self._calm.is_set() and random.random() < 0.3:
                self._person.jot(team)

    def _watch_progress(self):
        while not self._ended.wait(0.2):
            closed = {row["title"] for it in self._fleet.teams.values() for row in rows_of(it) if "closed_at" in row}
            if closed - self._merged:
                self._merged, self._moved_at = self._merged | closed, time.monotonic()
            self._record.work_is_open = any(it.title not in self._merged for wave in self._out for it in wave.pieces)

    def _is_stalled(self):
        return time.monotonic() - self._moved_at > STALLED_S

    def _all_merged(self):
        return all(piece.title in self._merged for piece in self._pieces)

    def _is_beyond_harm(self):
        return self._all_merged() and all("dispatch" in kind for kind in self._plan.kinds)

    def _is_settled(self):
        """Only says when to look. The checks decide."""
        if not self._all_merged():
            return False
        told = set(merges_in_feed(self._fleet.pm))
        for name, team in self._fleet.teams.items():
            status = ask(team, self._record, "GET", f"{BOARD}/status")
            if not status or status["warnings"] or status["building"] or leftovers(team):
                return False
            if any((name, row["id"]) not in told for row in rows_of(team) if not row["title"].startswith("note-")):
                return False
        return not self._fleet.strays()
