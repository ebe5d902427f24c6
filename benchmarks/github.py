"""100 open pull requests on the GitHub fake, against GitHub's limits: `python -m benchmarks.github [MINUTES]`.

One `up` has 100 repos, one token and the default settings. Each repo gets a pull request, which waits for an approval
for MINUTES (5) while CI reruns on ten of them a minute. Then all are approved, and merge. The fake counts.
"""

import random
import sys
import time
from contextlib import ExitStack

from benchmarks.support import note, report, run
from tests.support.boxes import unconfined_box
from tests.support.github import GitHubRepo, GitHubSite, limits
from tests.support.servers import serve
from tests.support.waiting import eventually

REPOS = 100
RERUNS_A_MINUTE = 10


def make_repos(site, folder):
    repos = [GitHubRepo(None, folder / f"repo-{n}", site, f"ann/repo-{n}") for n in range(REPOS)]
    for repo in repos:
        repo.protect(approvals=1, checks=("tests",), ruleset=True)
    return repos


def open_pull_requests(pm, repos):
    """Gives each one's suite, which has passed."""
    suites = {}

    def ci_has_run():
        for repo in repos:
            if repo not in suites and repo.pull_details:
                suites[repo] = repo.suite(repo.pulls()[0]["head"]["sha"]).run("tests", "success")
        return len(suites) == len(repos)

    for repo in repos:
        pm.call("portfolio_dispatch", board=repo.name.partition("/")[2], title="Greet", spec="Say hello.")
    eventually(ci_has_run, 1800, 1, lambda: pm.log)
    return list(suites.values())


def rerun_checks(suites, minutes):
    """Each rerun is news twice: when it starts, and when it passes a minute later."""
    chance, running = random.Random(0), []
    for _ in range(minutes * RERUNS_A_MINUTE):
        running.append(chance.choice(suites).run("tests", None))
        if len(running) > RERUNS_A_MINUTE:
            running.pop(0).run("tests", "success")
        time.sleep(60 / RERUNS_A_MINUTE)
    for suite in running:
        suite.run("tests", "success")


def most_in_a_minute(uses, weight):
    most = total = first = 0
    for use in uses:
        total += weight(use)
        while uses[first].at <= use.at - 60:
            total, first = total - weight(uses[first]), first + 1
        most = max(most, total)
    return most


def measure(daemons, site):
    minutes = int(next(iter(sys.argv[1:]), 5))
    repos = make_repos(site, daemons.folder)
    command = ("up", *(it.url for it in repos), "--coder", "echo hello > greeting", "--auto-merge")
    box = unconfined_box(daemons.folder / "box", forges={"github": {"api_url": site.server.url}})
    pm = daemons.start("pm", command=command, env=repos[0].env | {"PROTOAGENT_BOX_ROOT": box})
    suites = open_pull_requests(pm, repos)
    opened, asked = time.time(), len(site.server.requests)
    rerun_checks(suites, minutes)
    approved, polls = time.time(), sum("/reviews" in it.path for it in site.server.requests[asked:])
    for repo in repos:
        repo.review(1, "bob", "approve", "Good.")
    eventually(lambda: all(it.pull_details[1]["merged_at"] for it in repos), 1800, 1, lambda: pm.log)
    pm.stop()

    uses = site.limits.uses
    waiting = sum(it.counted for it in uses if opened <= it.at < approved)
    others = sum(it.counted for it in uses) - waiting
    hourly, writes = round(others + waiting * 3600 / (approved - opened)), sum(it.writes for it in uses)
    points, bursts = (most_in_a_minute(uses, weight) for weight in (lambda it: it.points, lambda it: it.writes))
    how = f"{others} to open and merge, {waiting} in {minutes} min"
    yield report("GitHub, requests an hour", f"{hourly} of {limits.HOURLY}: {how}", hourly <= limits.HOURLY)
    yield report(
        "GitHub, busiest minute", f"{points} of {limits.POINTS_A_MINUTE} points", points <= limits.POINTS_A_MINUTE
    )
    figure = f"{writes} of {limits.WRITES_AN_HOUR}; {bursts} of {limits.WRITES_A_MINUTE} in a minute"
    yield report("GitHub, writes", figure, writes <= limits.WRITES_AN_HOUR and bursts <= limits.WRITES_A_MINUTE)
    yield report("GitHub, refused", f"{site.limits.refused} of {len(uses)} requests", not site.limits.refused)
    note("GitHub, polls", f"each pull request is read every {(approved - opened) * REPOS / polls:.0f} s")


def with_a_site(daemons):
    with ExitStack() as stack:
        site = GitHubSite(lambda answer: stack.enter_context(serve(answer)), daemons.folder / "site")
        yield from measure(daemons, site)


if __name__ == "__main__":
    run(with_a_site)
