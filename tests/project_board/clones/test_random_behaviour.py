"""Random coders against a random user in the checkout. Every file that either writes holds a word of its own."""

import random
import subprocess
from dataclasses import dataclass, field, replace

import pytest

from tests.support.files import files_under
from tests.support.repos import PERSON, git, make_repo
from tests.support.teams import COMMIT, RUNS_THE_SPEC, Latch, lane
from tests.support.waiting import eventually

CODER = [
    "echo {0} > {0}.py",
    "echo {0} >> shared",
    f"echo {{0}} > {{0}}.py; {COMMIT} {{0}}",
    "echo {0} > {0}.py; git stash -q -u",
    "git stash pop -q",
    f"git switch -q -c {{0}}; echo {{0}} > {{0}}.py; {COMMIT} {{0}}; git switch -q -",
    "git switch -q -c {0}",
    f"mkdir {{0}}; (cd {{0}}; git init -q; echo {{0}} > a.js; {COMMIT} inner)",
    "mkdir -p web/lib; echo {0} > web/lib/{0}.js",
    "git config user.email {0}@example.org; git remote add {0} /nowhere; echo {0} > {0}.py",
]
USER = [
    "echo {0} > {0}.txt",
    "echo {0} >> notes",
    "echo {0} >> shared",
    "echo {0} > {0}.txt; git add {0}.txt",
    "git add -A; git commit -qm {0}",
    "git stash -q -u",
    "git stash pop -q || git reset -q",
    "git switch -q -c {0}",
    "git switch -q main",
    "git config alias.{0} status",
]


@dataclass
class Evidence:
    changes: list = field(default_factory=list)
    """What the team changed in the checkout, and the files that a merge allowed it to."""
    words: dict = field(default_factory=dict)
    """For each feature, the words that its coder left."""
    offered: dict = field(default_factory=dict)
    done: set = field(default_factory=set)
    on_base: set = field(default_factory=set)
    kept: set = field(default_factory=set)


def failures(seen):
    checks = {
        "the checkout changed": [changed - allowed for changed, allowed in seen.changes],
        "work was lost": [words - seen.on_base - seen.kept for words in seen.words.values()],
        "done is not on the base": [seen.offered[it] - seen.on_base for it in seen.done],
    }
    return {name: faults for name, faults in checks.items() if any(faults)}


def attempt(folder, *args):
    return subprocess.run(["git", "-C", folder, *args], capture_output=True, text=True, check=False).stdout


def snapshot(repo):
    files = [it for it in files_under(repo) if not {".git", ".beads"} & set(it.relative_to(repo).parts)]
    found = {(str(it.relative_to(repo)), it.read_text()) for it in files}
    found |= {tuple(reversed(line.split("\t"))) for line in git(repo, "ls-files", "--stage").splitlines()}
    found |= {("stash", git(repo, "stash", "list", "--format=%H")), ("branch", git(repo, "branch", "--show-current"))}
    return found | {("config", (repo / ".git/config").read_text())}


def words_in(folder, *revisions):
    return set(attempt(folder, "grep", "-h", "-o", "-E", "coder[0-9]+", *revisions).split()) if revisions else set()


def play(team, seed, folder):
    draw, seen, numbers = random.Random(seed), Evidence(), iter(range(1000))
    before = snapshot(team.repo)

    def user_acts(allowed=()):
        nonlocal before
        seen.changes.append(({name for name, _ in before ^ snapshot(team.repo)}, set(allowed)))
        script = "; ".join(draw.choice(USER).format(f"user{next(numbers)}") for _ in range(draw.randint(1, 3)))
        person = f'git() {{ command git {" ".join(PERSON)} "$@"; }}'
        subprocess.run(["sh", "-c", f"{person}; {script}"], cwd=team.repo, capture_output=True, check=False)
        before = snapshot(team.repo)

    def comes_to_rest(feature_id):
        eventually(lambda: lane(team, feature_id) in ("in_review", "blocked", "done"), explain=lambda: team.log)

    for round_ in range(3):
        (place := folder / f"round{round_}").mkdir()
        latch, steps = Latch(place), {f"coder{next(numbers)}": draw.choice(CODER) for _ in range(draw.randint(2, 6))}
        script = [step.format(word) for word, step in steps.items()]
        script.insert(draw.randrange(len(script)), latch.script)
        end = draw.choice(["true", "true", "true", "exit 1"])
        feature_id = team.ready(f"Round {round_}", f"run: mkdir {place}/once || exit; {'; '.join(script)}; {end}")
        seen.words[feature_id] = {word for word, step in steps.items() if "echo" in step}
        latch.reached()
        user_acts()
        latch.open()
        comes_to_rest(feature_id)
        user_acts()
        branch = f"feat/{feature_id}"
        seen.offered[feature_id] = words_in(team.repo, branch)
        files = attempt(team.repo, "diff", "--name-only", f"main...{branch}").split()
        merged = team.request("POST", "/api/tools/board_merge", json={"feature_id": feature_id}).is_success
        comes_to_rest(feature_id)
        user_acts(files if merged else ())

    seen.done = {it for it in seen.words if lane(team, it) == "done"}
    team.stop()
    [clone] = team.home.glob("boards/*/clone.git")
    seen.on_base = words_in(team.repo, "main")
    seen.kept = words_in(clone, *git(clone, "rev-list", "--glob=refs/heads", "--glob=refs/kept").split())
    return seen


def new_team(daemons):
    repo = make_repo(daemons.folder / "repo", {".gitignore": "lib/\n", "shared": "", "notes": ""})
    return daemons.team(repo=repo, coder=RUNS_THE_SPEC, local_gate_cmd="true", local_gate_max=0, conflict_fix_max=0)


@pytest.mark.parametrize("seed", range(1, 7))
def test_nothing_of_the_users_is_touched_and_nothing_of_the_coders_is_lost(daemons, tmp_path, seed):
    assert failures(play(new_team(daemons), seed, tmp_path)) == {}


def test_each_check_can_fail(daemons, tmp_path):
    seen = play(new_team(daemons), 0, tmp_path)
    assert failures(seen) == {} and seen.done

    no_merges = replace(seen, changes=[(changed, set()) for changed, _ in seen.changes])
    assert list(failures(no_merges)) == ["the checkout changed"]
    assert list(failures(replace(seen, kept=set()))) == ["work was lost"]
    assert list(failures(replace(seen, on_base=set(), kept=seen.kept | seen.on_base))) == ["done is not on the base"]
