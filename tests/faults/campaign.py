"""A campaign of three steps under faults. One repo in ten is on a real Gitea, behind a faulty proxy."""

import os
import signal
import threading
import time
from collections import Counter, deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from random import Random

import psutil

from protoagent.fleet.host_process import end_team_host
from tests.faults import campaign_checks
from tests.faults.fleet import fleet_environment, strays
from tests.faults.injuries import Injury
from tests.faults.person import ask
from tests.faults.record import Record
from tests.faults.victims import Standalone, TeamHost
from tests.support.campaigns import CampaignAt, make_remote
from tests.support.gitea import GiteaRepo
from tests.support.servers import forward, serve

ON_THE_FORGE = ("drop request (Gitea)", "drop reply (Gitea)", "repeat request (Gitea)")
WEIGHTS = {"SIGKILL": 1, "SIGSTOP": 2, "full disk": 2, "SIGKILL of a child": 8} | dict.fromkeys(ON_THE_FORGE, 1)
MEAN_GAP_S = 0.2
LEAD = 0.03
"""By what share of the run the faults may be ahead of the merges."""
STALLED_S = 180
NOTES_EACH_PUSH = '#!/bin/sh\necho "$3 $(date +%s.%N)" >> pushes\n'


def step(name, **more):
    """Each run of the command leaves a line with its time."""
    run = f"trap '' XFSZ; date +%s.%N >> {name}"
    return {"id": name, "title": name, "run": run, "gate": f"test -s {name}", **more}


STEPS = [
    step("one", waves=[1, "10%"]),
    step("two", needs=["one"]),
    step("three", needs=[{"step": "two", "same_repo": True}]),
]


class CampaignRun:
    def __init__(self, folder, gitea, seed, faults, repos):
        self.record = Record(folder / "faults.log")
        self.retried = Counter()
        self._folder, self._gitea, self._faults, self._repos = folder, gitea, faults, repos
        self._random = Random(seed)
        self._armed = deque(maxlen=3)
        self._ended = threading.Event()
        self._merged, self._moved_at = 0, time.monotonic()

    def __call__(self):
        """Gives the evidence."""
        folder = self._folder
        hosted = [GiteaRepo(self._gitea, folder / f"hosted-{n}") for n in range(-(-self._repos // 10))]
        plain = [make_remote(folder, f"repo-{n}") for n in range(self._repos - len(hosted))]
        for remote in plain:
            (remote / "hooks/update").write_text(NOTES_EACH_PUSH)
            (remote / "hooks/update").chmod(0o755)
        with ExitStack() as stack:
            site = stack.enter_context(serve(self._answer)).url
            config = {"plugins": {"enabled": ["portfolio"]}, "forges": hosted[0].settings(site, poll_interval_s=3)}
            config["portfolio"] = {"follow": True, "read_timeout_s": 2, "dispatch_timeout_s": 2}
            self._pm = Standalone(folder / "homes/pm", config, fleet_environment(folder) | hosted[0].env)
            self._host = TeamHost(self._pm)
            urls = [*map(str, plain), *(f"{site}/{it.name}.git" for it in hosted)]
            self._random.shuffle(urls)
            self._file = CampaignAt(None, folder).write(*STEPS, defaults={"repos": urls, "merge": "auto"}).file
            stack.callback(self._stop)
            self._pm.start()
            status = self._run()
            left = strays(folder, [self._pm, self._host])
            return campaign_checks.gather(status, plain, hosted, self._pm, self._host, left)

    def _run(self):
        with ThreadPoolExecutor(16) as pool:
            user = pool.submit(self._see_it_through)
            try:
                for injury in list(self._inject(pool)):
                    injury.result()
                self._armed.clear()
                return user.result()
            finally:
                self._ended.set()

    def _see_it_through(self):
        """The user applies the same file after each restart, and at each rest. Only then is a failure retried."""
        applied_to, status = None, None
        while not self._ended.wait(0.5) and time.monotonic() - self._moved_at < STALLED_S:
            if applied_to is not self._pm.process and self._call("apply", file=str(self._file)):
                applied_to = self._pm.process
            if not (status := self._call("status") or status):
                continue
            if (merged := status["counts"].get("merged", 0)) > self._merged:
                self._merged, self._moved_at = merged, time.monotonic()
            self.record.work_is_open = merged < len(status["items"])
            if status["state"] == "done":
                break
            applied = status["resting"] and self._call("apply", file=str(self._file))
            if applied and not applied["redo"] and self._call("retry", name="change"):
                self.retried.update(it["cause"] for it in status["failures"] for _ in it["items"])
        self._ended.set()
        return status

    def _call(self, action, **arguments):
        return ask(self._pm, self.record, "POST", f"/api/tools/portfolio_campaign_{action}", arguments)

    def _inject(self, pool):
        random, items = self._random, self._repos * len(STEPS)
        while self.record.landed < self._faults and not self._ended.wait(random.expovariate(1 / MEAN_GAP_S)):
            if self.record.landed >= self._faults * (self._merged / items * (1 + 3 * LEAD) + LEAD):
                continue
            [kind] = random.choices(list(WEIGHTS), WEIGHTS.values())
            if kind in ON_THE_FORGE:
                self._armed.append(kind)
            elif kind == "SIGKILL of a child":
                self._kill_a_child(kind)
            else:
                victim = random.choice((self._pm, self._host))
                injury = Injury(kind, victim, self._host, Random(random.random()), self.record)
                if injury.turn.acquire(blocking=False):
                    yield pool.submit(injury)

    def _kill_a_child(self, kind):
        """git, a command or a gate. What receives a push stands for the remote's server, so it is spared."""
        for _ in range(20):
            with suppress(psutil.Error, IndexError):
                child = self._random.choice(self._host.children())
                words = " ".join(child.cmdline())
                if words and not any("receive-pack" in " ".join(it.cmdline()) for it in (child, *child.parents())):
                    child.kill()
                    return self.record.fault(kind, words[-80:])
            time.sleep(0.01)
        return None

    def _answer(self, request):
        """Only requests that may write are mistreated, since those are what could happen twice."""
        kind = None
        with suppress(IndexError):
            kind = self._armed.popleft() if request.method != "GET" else None
        if kind:
            self.record.fault(kind, f"{request.method} {request.path}")
        reply = None if kind == "drop request (Gitea)" else forward(request, self._gitea.url)
        if kind == "repeat request (Gitea)":
            return forward(request, self._gitea.url)
        return None if kind else reply

    def _stop(self):
        if process := self._pm.process:
            with suppress(ProcessLookupError):
                os.kill(process.pid, signal.SIGCONT)
            self._pm.stop()
        end_team_host(self._pm.home)
