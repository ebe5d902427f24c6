"""Dispatch, plan, link, autodispatch and follow: `python -m benchmarks.dispatch`."""

import itertools
import json
import os
import statistics
import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks.support import (
    many_teams,
    medians,
    register,
    report,
    report_ratio,
    report_speedup,
    run,
    timed,
    write_board,
)
from tests.support.beads import close
from tests.support.daemons import BOARD
from tests.support.portfolio import hold
from tests.support.repos import make_repo

ECHO = """
from protoagent.sdk import Skill, SkillReply

async def echo(data):
    return SkillReply("echo", data)

def register(registry):
    registry.register_skill(Skill("echo", "Answers at once.", echo))
"""
numbers = itertools.count()


def send(team, skill):
    data = {"skill": skill, "key": f"key-{next(numbers)}", "title": f"Title {next(numbers)}", "spec": "A spec."}
    message = {"role": "ROLE_USER", "messageId": data["key"], "parts": [{"data": data}]}
    assert "result" in team.rpc("SendMessage", {"message": message})


def dispatch(pm, board):
    return pm.call("portfolio_dispatch", board=board, title=f"Title {next(numbers)}", spec="A spec.")["feature"]["id"]


def rewrite(path, data):
    with path.with_suffix(".new").open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    path.with_suffix(".new").replace(path)


def write_links(pm, ends):
    links = [
        {"id": f"lnk-{n}", "title": f"Held {n}", "spec": "A spec."}
        | dict(zip(("from_board", "from_feature", "to_board", "to_feature"), end, strict=True))
        for n, end in enumerate(ends)
    ]
    (pm.home / "portfolio_links.json").write_text(json.dumps(links))


def big_board(daemons):
    plugins = make_repo(daemons.folder / "echo", {"protoagent.plugin.yaml": "id: echo", "plugin.py": ECHO})
    team = daemons.team("big", config={"plugins": {"dir": str(plugins), "enabled": ["project_board", "echo"]}})
    board = write_board(team.repo, 5000, spec_bytes=1700)
    pm = daemons.pm(team, name="pm-big")
    direct, through_pm, round_trip, written = medians(
        30,
        timed(send, team, "create_feature"),
        timed(dispatch, pm, "big"),
        timed(send, team, "echo"),
        timed(rewrite, daemons.folder / "copy.jsonl", board.read_bytes()),
    )
    yield report_ratio("dispatch onto 5,000", direct, round_trip + written, 2)
    print(f"{'  the same, through a PM':<28} {through_pm:.3f} s = {through_pm / (round_trip + written):.2f}x")
    cursor = team.ok("GET", f"{BOARD}/changes")["cursor"]
    dispatch(pm, "big")
    size = len(team.request("GET", f"{BOARD}/changes?since={cursor}").content)
    yield report("one change on the wire", f"{size} bytes, of a board of {board.stat().st_size:,}", size < 1000)

    write_board(team.repo, 50_000, spec_bytes=1701)
    with ThreadPoolExecutor() as pool:
        reloading, waits = pool.submit(timed(team.ok, "GET", f"{BOARD}/summary")), []
        while not reloading.done():
            waits.append(timed(team.ok, "GET", "/healthz")())
            time.sleep(0.01)
    figure = f"median {statistics.median(waits):.3f} s, longest {max(waits):.3f} s, of {reloading.result():.1f} s"
    yield report("/healthz in a 50,000 reload", figure, max(waits) < 0.5)
    team.stop()


def plans(daemons):
    team = daemons.team("planned")
    write_board(team.repo, 1000)
    small, large = (daemons.pm(team, name=f"pm-{count}") for count in (1000, 10_000))
    for pm, count in ((small, 1000), (large, 10_000)):
        chain = [("planned", f"label{n + 1}", "planned", f"label{n}") for n in range(count // 2)]
        write_links(pm, chain + [("planned", f"single{n}", "planned", f"bd-{n % 1000}") for n in range(count // 2)])
        assert len(pm.call("portfolio_plan")["links"]) == count
    few, many = medians(9, *(timed(pm.request, "POST", "/api/tools/portfolio_plan") for pm in (small, large)))
    yield report_ratio("plan, 10,000 links", many, few, 12)


def linking(daemons):
    team = daemons.team("linked")
    write_board(team.repo, 1000)

    def items(count):
        """Each has ten blockers: nine unfinished features, and the item before it."""
        batch = next(numbers)
        return [
            {"board": "linked", "label": f"{batch}-{n}", "title": f"Held {n}", "spec": "A spec."}
            | {"blockers": [*(f"linked:bd-{12 + 20 * it}" for it in range(9)), f"linked:{batch}-{n - 1}"]}
            for n in range(count // 10)
        ]

    small, large = pms = [daemons.pm(team, name=f"pm-among-{count}", follow=True) for count in (500, 5000)]
    for pm, count in zip(pms, (500, 5000), strict=True):
        assert len(pm.call("portfolio_edit_plan", items=items(count))["links"]) == count
    one_more = [timed(lambda pm=pm: hold(pm, f"one{next(numbers)}", "bd-12", "linked", "linked")) for pm in pms]
    few, many = medians(50, *one_more)
    yield report_ratio("one link among 5,000", many, few, 2)

    def in_one_edit(pm, count):
        (pm.home / "portfolio_links.json").unlink()
        return timed(pm.call, "portfolio_edit_plan", items=items(count))()

    few, many = medians(7, lambda: in_one_edit(small, 1000), lambda: in_one_edit(large, 10_000))
    yield report_ratio("10,000 links in one edit", many, few, 12)
    for pm in pms:
        pm.stop()


def autodispatch(daemons):
    with many_teams(daemons.folder / "teams", 50, 20) as pairs:
        pm = daemons.pm(name="pm-held")
        register(pm, [slow for _, slow in pairs])
        write_links(pm, [(f"team{n % 50}", f"label{n}", "team0", "bd-0") for n in range(500)])
        started = time.perf_counter()
        assert len(pm.call("portfolio_autodispatch")["dispatched"]) == 500
        together = time.perf_counter() - started
        one_by_one = timed(lambda: [dispatch(pm, f"team{n % 50}") for n in range(500)])()
    yield report_speedup("autodispatch of 500", together, one_by_one, 5)


def follow(daemons):
    api, web = daemons.team("api"), daemons.team("web")
    pm, singles, releases = daemons.pm(api, web, name="pm-follow", follow=True), [], []
    for number in range(60):
        started = time.perf_counter()
        blocker = dispatch(pm, "api")
        singles.append(time.perf_counter() - started)
        hold(pm, f"label{number}", blocker, board="web", on="api")
        cursor = web.ok("GET", f"{BOARD}/changes")["cursor"]
        time.sleep(0.1 + number % 7 * 0.03)
        close(api, blocker)
        started = time.perf_counter()
        assert web.ok("GET", f"{BOARD}/changes?since={cursor}&wait=30")["features"]
        releases.append(time.perf_counter() - started)
        time.sleep(0.1)
    yield report_ratio(
        "release under follow, p95", statistics.quantiles(releases, n=20)[-1], statistics.median(singles), 5
    )


if __name__ == "__main__":
    run(lambda daemons: itertools.chain(*(part(daemons) for part in (big_board, plans, linking, autodispatch, follow))))
