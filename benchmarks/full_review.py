"""A full review against its tools alone, and a second one against the first. Both in CPU time, with child processes.

python -m benchmarks.full_review [REPO...]
"""

import json
import os
import resource
import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks.support import medians, report_ratio, run
from protoagent_plugins.review.lenses.foreign import by_content, by_name
from protoagent_plugins.review.lenses.health.kinds import is_code, is_test
from tests.support.daemons import PROTOAGENT
from tests.support.estates import commit_on

ROUNDS = 3

# The three tools as the lenses call them, in one process, with nothing of the review around them.
TOOLS_ALONE = """
import json, subprocess, sys, lizard
from lizard_ext.lizardduplicate import LizardExtension
from protoagent.sdk import find_credentials
projects, python, searched = json.load(sys.stdin)
for paths in projects:
    copies = LizardExtension()
    analyzer = lizard.FileAnalyzer(lizard.get_extensions([copies]))
    list(copies.cross_file_process(analyzer(it) for it in paths if lizard.get_reader_for(it)))
    list(copies.get_duplicates())
if python:
    subprocess.run([sys.executable, "-m", "ruff", "check", "--isolated", "--no-cache", "--exit-zero", *python])
for path in searched:
    with open(path, errors="replace") as file:
        find_credentials(path, file.read())
"""


def cpu_seconds(argv, **options):
    def used():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = used()
    subprocess.run(argv, capture_output=True, check=True, **options)
    return used() - before


def files_read(repo, out):
    """What each tool is given in the review: lizard's files by project, ruff's, and the secret detector's."""
    listed = subprocess.check_output(["git", "-C", repo, "ls-files", "-z"], text=True).split("\0")
    inventory = json.loads((out / "evidence" / "inventory.json").read_text())
    folders = sorted((f"{it['path']}/" for it in inventory["projects"]), key=len, reverse=True)
    projects, python, searched = {}, [], []
    for path in (it for it in listed if (repo / it).is_file() and not (repo / it).is_symlink()):
        folder = next((it for it in folders if path.startswith(it)), "")
        name, data = path.removeprefix(folder), (repo / path).read_bytes()
        if by_name(name) or b"\0" in data:
            continue
        searched.append(path)
        if is_code(name) and not by_content(path, data.decode(errors="replace")):
            python += [path] * path.endswith(".py")
            projects.setdefault(folder, []).extend([] if is_test(name) else [path])
    return json.dumps([list(projects.values()), python, searched]).encode()


def made_up_estate(folder):
    def module(seed):
        branches = (f"    if x % {seed + n} == {n}:\n        x = g{seed}_{n}(x) + {n}\n" for n in range(seed % 9 + 2))
        return "".join(f"def f{n}(x, g):\n{body}    return x\n\n\n" for n, body in enumerate(["".join(branches)] * 3))

    files = {f"service{p}/m{n}.py": module(p * 40 + n) for p in range(44) for n in range(30)}
    return commit_on(folder, "2026-01-01", files | {f"service{p}/requirements.txt": "flask==1.0\n" for p in range(44)})


def measure(scratch, repos):
    home, out = scratch / "home", scratch / "out"
    for repo in [Path(it).absolute() for it in repos] or [made_up_estate(scratch / "made-up")]:

        def again(repo=repo):
            argv = [*PROTOAGENT, "review", repo, "--full", "--osv", "off", "--out", out]
            return cpu_seconds(argv, stdin=subprocess.DEVNULL, env=os.environ | {"PROTOAGENT_HOME": str(home)})

        def first(again=again):
            shutil.rmtree(home, ignore_errors=True)
            return again()

        def tools(repo=repo):
            return cpu_seconds([sys.executable, "-P", "-c", TOOLS_ALONE], input=files_read(repo, out), cwd=repo)

        cold, warm, alone = medians(ROUNDS, first, again, tools)
        yield report_ratio(f"full review, {repo.name}", cold, alone, 3)
        yield report_ratio(f"second run, {repo.name}", warm, cold, 0.2)


if __name__ == "__main__":
    run(lambda daemons: measure(daemons.folder, sys.argv[1:]))
