"""Memory and open files over 100,000 mixed calls to a PM and its team: `python -m benchmarks.soak [CALLS]`.

The board and the links keep their size, so anything that grows is a leak. Names that callers choose are all different.
"""

import asyncio
import itertools
import sys
import time
from collections import Counter

import aiohttp
import psutil

from benchmarks.support import report, run
from tests.support.daemons import BOARD

CALLS = 100_000
STAGES = 10
WARM_STAGES = 2
CALLERS = 4
FEATURES = 40
MOST_MIB, MOST_FILES = 3, 8


class Caller:
    """Goes round its list of calls, on a feature of its own, and checks each status."""

    def __init__(self, session, pm, team, feature, made):
        self.session, self.pm, self.team, self.feature, self.made = session, pm, team, feature, made

    async def send(self, daemon, method, path, body=None, status=200, **headers):
        headers = {"Authorization": f"Bearer {daemon.token}", **headers}
        async with self.session.request(method, daemon.url + path, json=body, headers=headers) as response:
            assert response.status == status, f"{method} {path}: {await response.text()}"
            self.made[daemon.name] += 1
            if response.content_type == "text/event-stream":
                return await response.content.readline()  # Then hang up, as a closed browser tab does.
            return await (response.json() if response.content_type == "application/json" else response.read())

    async def tool(self, name, status=200, **arguments):
        return await self.send(self.pm, "POST", f"/api/tools/{name}", arguments, status)

    async def read(self, n):
        await self.tool("portfolio_rollup")
        await self.tool("portfolio_plan")
        await self.tool("portfolio_board_read", board="team", limit=5)
        await self.tool("portfolio_board_read", 404, board=f"none-{n}")
        await self.send(self.pm, "GET", "/api/activity?limit=5")
        await self.send(self.pm, "GET", f"/none-{n}", status=404)
        await self.send(self.pm, "GET", "/api/fleet", status=401, Authorization=f"Bearer wrong-{n}")
        await self.send(self.team, "GET", f"{BOARD}/summary")
        await self.send(self.team, "GET", f"{BOARD}/features/{self.feature}")
        await self.send(self.team, "GET", f"{BOARD}/features/none-{n}", status=404)
        await self.send(self.team, "GET", "/healthz", Connection="close")

    async def write(self, n):
        await self.tool("portfolio_dispatch", board="team", title="Again", spec="The same.", key="again")
        await self.send(self.team, "PATCH", f"{BOARD}/features/{self.feature}", {"title": f"Title {n}"})
        await self.tool("portfolio_diff")
        if n % 23 == 0:  # Seldom, since each block adds a comment to the board for good.
            await self.send(self.team, "POST", f"{BOARD}/features/{self.feature}/block")
            await self.tool("portfolio_unblock_feature", board="team", feature_id=self.feature)
        ends = {"from_board": "team", "from_feature": f"label-{n}", "to_board": "team", "to_feature": self.feature}
        link = (await self.tool("portfolio_link", **ends, title=f"Held {n}", spec="Later."))["link"]
        await self.tool("portfolio_autodispatch")
        await self.tool("portfolio_link", remove=link["id"])
        await self.tool("portfolio_edit_plan", drop=[f"team:label-{n}"])
        await self.tool("schedule_task", when="every 9h", tool="portfolio_rollup", job_id=f"job-{n}")
        await self.tool("cancel_schedule", job_id=f"job-{n}")
        await self.send(self.pm, "GET", "/api/activity?limit=1", Accept="text/event-stream")
        await self.send(self.team, "GET", f"{BOARD}/changes?since=none-{n}")
        await self.send(self.pm if n % 2 else self.team, "GET", "/metrics")

    async def until(self, total, numbers):
        while self.made.total() < total:
            await self.write(next(numbers))
            for _ in range(4):
                await self.read(next(numbers))


def usage(daemon):
    process = psutil.Process(daemon.process.pid)
    return process.memory_info().rss / 2**20, process.num_fds()


async def soak(pm, team, features, calls):
    """Each daemon's usage after each stage."""
    made, numbers, samples = Counter(), itertools.count(), []
    async with aiohttp.ClientSession() as session:
        callers = [Caller(session, pm, team, feature, made) for feature in features[:CALLERS]]
        for stage in range(1, STAGES + 1):
            await asyncio.gather(*(caller.until(calls * stage // STAGES, numbers) for caller in callers))
            samples.append((usage(pm), usage(team)))
            shown = "   ".join(f"{mib:6.1f} MiB {files:3} files" for mib, files in samples[-1])
            print(f"{time.strftime('%X')} {made.total():>8,} calls   {shown}", flush=True)
    return samples


def measure(daemons):
    team = daemons.team(token="dummy-team-token")
    features = [team.ready(f"Feature {number}") for number in range(FEATURES)]
    pm = daemons.pm(team, token="dummy-pm-token", follow=True)
    samples = asyncio.run(soak(pm, team, features, int(sys.argv[1]) if sys.argv[1:] else CALLS))
    for name, (mib, files), (last_mib, last_files) in zip(
        ("PM", "team"), samples[WARM_STAGES - 1], samples[-1], strict=True
    ):
        figure = f"{mib:.1f} to {last_mib:.1f} MiB (grows at most {MOST_MIB})"
        yield report(f"{name} memory", figure, last_mib - mib <= MOST_MIB)
        figure = f"{files} to {last_files} (grows at most {MOST_FILES})"
        yield report(f"{name} open files", figure, last_files - files <= MOST_FILES)


if __name__ == "__main__":
    run(measure)
