"""One `sed` change with a gate on 100 and 1,000 plain remotes: `python -m benchmarks.campaign [MOST]`. It needs Linux.

Each run is cold, and ends at the last push. The sandbox is the default one.
"""

import json
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from pathlib import Path

import psutil

from benchmarks.support import note, report, report_ratio, run
from tests.support.campaigns import CampaignAt, make_remote
from tests.support.cli import PROTOAGENT
from tests.support.repos import git

EDIT, GATE = "s/1.0/1.1/", "grep -q 1.1 version"
FILES = {"version": "1.0\n"} | {f"src/module{n}.py": f"VALUE = {n}\n" * 40 for n in range(20)}
PERSON = {f"GIT_{role}_{key}": it for role in ("AUTHOR", "COMMITTER") for key, it in (("NAME", "T"), ("EMAIL", "t@x"))}

_numbers = count()


def timed_change(folder, repos, change):
    """Seconds from the start of `change(folder, remotes)` to its last push, and what it gave."""
    folder /= f"run-{next(_numbers)}"
    seed = make_remote(folder, "seed", FILES)
    remotes = [shutil.copytree(seed, folder / "remotes" / f"repo-{n}.git") for n in range(repos)]
    os.sync()
    started = time.time()
    result = change(folder, remotes)
    assert {git(it, "show", "main:version") for it in remotes} == {"1.1"}
    seconds = max((it / "refs/heads/main").stat().st_mtime for it in remotes) - started
    shutil.rmtree(folder)
    return seconds, result


def with_a_campaign(folder, remotes):
    """Gives the most PSS, in MiB, that its processes had together."""
    step = {"id": "bump", "title": "Bump", "run": f"sed -i {EDIT} version", "gate": GATE, "merge": "auto"}
    file = CampaignAt(None, folder).write(step | {"repos": [it.as_uri() for it in remotes]}).file
    env, most = os.environ | {"PROTOAGENT_BOX_ROOT": str(folder / "box")}, 0
    with psutil.Popen(
        [*PROTOAGENT, "campaign", "apply", file, "--wait"], env=env, stdout=subprocess.DEVNULL
    ) as command:
        while command.poll() is None:
            time.sleep(1)
            with suppress(psutil.Error):
                most = max(most, sum(it.memory_full_info().pss for it in (command, *command.children(recursive=True))))
    assert command.returncode == 0
    return most / 2**20


def with_all_repos(folder, remotes):
    (folder / "repos.json").write_text(json.dumps({it.stem: it.as_uri() for it in remotes}))
    settings = {"source": "all_repos.source.json_file", "source_settings": {"filename": "repos.json"}}
    settings |= {"output_dir": "output", "push": "all_repos.push.merge_to_master", "push_settings": {}}
    (folder / "all-repos.json").write_text(json.dumps(settings))
    (folder / "all-repos.json").chmod(0o600)
    for name, *words in (["all-repos-clone"], ["all-repos-sed", EDIT, "version"]):
        argv = [Path(sys.executable).with_name(name), "-j2", *words]
        subprocess.run(argv, cwd=folder, env=os.environ | PERSON, capture_output=True, check=True)


def with_bare_git(folder, remotes):
    def change(remote):
        script = f"git clone -q {remote.as_uri()} && cd {remote.stem} && sed -i {EDIT} version && {GATE}"
        script += " && git commit -qam Bump && git push -q"
        subprocess.run(["sh", "-c", script], cwd=folder, env=os.environ | PERSON, check=True)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(change, remotes))


def measure(daemons):
    ways = (with_a_campaign, with_all_repos, with_bare_git)
    (ours, mib), (theirs, _), (bare, _) = (timed_change(daemons.folder, 100, it) for it in ways)
    yield report_ratio("campaign / all-repos", ours, theirs, 1)
    note("campaign / bare git", f"{ours:.1f} s / {bare:.1f} s = {ours / bare:.1f}x, in {mib:.0f} MiB")
    if (most := int(next(iter(sys.argv[1:]), 1000))) > 100:
        many, mib = timed_change(daemons.folder, most, with_a_campaign)
        yield report_ratio(f"campaign, {most:,} / 100", many, ours, most * 11 / 1000)
        yield report(f"campaign of {most:,}, PSS", f"{mib:.0f} MiB (under 700 MiB)", mib < 700)


if __name__ == "__main__":
    run(measure)
