"""A PM over 200 boards of 1,000 features: `python -m benchmarks.fleet`."""

import asyncio
import random
import time

import aiohttp
import psutil

from benchmarks.support import many_teams, medians, note, register, report, report_ratio, report_speedup, run, timed
from tests.support.daemons import BOARD

BOARDS, FEATURES, CHANGES, ROUNDS, IDLE_S = 200, 1000, 10, 15, 60


class Bare:
    """Plain concurrent requests over connections that stay open, as the PM's do."""

    def __init__(self):
        self._loop = asyncio.Runner()
        self._session = self._loop.run(self._open())

    async def _open(self):
        return aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0), timeout=aiohttp.ClientTimeout())

    def each(self, urls, method="GET", body=None):
        async def one(url):
            async with self._session.request(method, url, json=body, raise_for_status=True) as response:
                return len(await response.read())

        async def everything():
            return await asyncio.gather(*map(one, urls))

        return self._loop.run(everything())

    def close(self):
        self._loop.run(self._session.close())
        self._loop.close()


def measure(daemons):
    bare, chance = Bare(), random.Random(0)
    with many_teams(daemons.folder / "teams", BOARDS, FEATURES) as pairs:
        urls = [url for url, _ in pairs]
        pm = daemons.pm(read_timeout_s=120)
        register(pm, urls)
        assert len(pm.call("portfolio_diff")["baselined"]) == BOARDS
        fan_out = timed(bare.each, [f"{url}/healthz" for url in urls])
        rollup, floor = medians(ROUNDS, timed(pm.call, "portfolio_rollup"), fan_out)
        yield report_ratio("rollup", rollup, floor, 2)
        yield report_speedup(
            "rollup, against whole boards", rollup, timed(bare.each, [f"{url}{BOARD}/features" for url in urls])(), 20
        )

        page, floor = medians(ROUNDS, timed(overview, pm), fan_out)
        note("  the console overview", f"{page:.3f} s / {floor:.3f} s = {page / floor:.2f}x")

        def diff_of_some_changes():
            bare.each(
                [f"{url}{BOARD}/features" for url in chance.sample(urls, CHANGES)],
                "POST",
                {"title": f"New {time.time()}"},
            )
            started = time.perf_counter()
            assert len(pm.call("portfolio_diff")["changes"]) == CHANGES
            return time.perf_counter() - started

        yield report_ratio("diff", *medians(ROUNDS, diff_of_some_changes, fan_out), 3)

        pm.configure(pm.config | {"portfolio": {"follow": True, "read_timeout_s": 120}})
        yield from idle(pm.restart())
    bare.close()


def overview(pm):
    assert f"team{BOARDS - 1}" in pm.request("GET", "/", {"Accept": "text/html"}).text


def idle(pm):
    """Long enough for every waiting request to be renewed once."""
    process = psutil.Process(pm.process.pid)
    assert sum(pm.call("portfolio_rollup")["totals"].values()) >= BOARDS * FEATURES
    while process.cpu_percent(2) > 10:
        pass
    busy = process.cpu_percent(IDLE_S)
    yield report("following, CPU", f"{busy:.1f}% of a core over {IDLE_S} s (under 2%)", busy < 2)


if __name__ == "__main__":
    run(measure)
