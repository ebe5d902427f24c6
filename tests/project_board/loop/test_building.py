import pytest

from tests.support.daemons import BOARD
from tests.support.repos import commit, git, make_repo
from tests.support.teams import (
    COMMIT,
    RUNS_THE_SPEC,
    WRITES_A_FILE,
    Latch,
    all_end,
    blocked,
    branches,
    events,
    offered,
    progress,
    runs,
    workspace,
)
from tests.support.waiting import eventually

GATE = "if [ -e gate.sh ]; then . ./gate.sh; fi"
SECRETS = {"OPENAI_API_KEY": "sk-model-0123456789", "GITHUB_TOKEN": "ghp-forge-0123456789"}
TOKEN = "daemon-token-0123456789"


@pytest.fixture(scope="module")
def team(shared_daemons):
    files = {"AGENTS.md": "\ufeffIndent with tabs.\r\n", ".gitignore": "ignored\n", ".beads/config.yaml": "a: 1\n"}
    repo = make_repo(shared_daemons.folder / "repo", files)
    return shared_daemons.team(
        repo=repo, coder=RUNS_THE_SPEC, local_gate_cmd=GATE, local_gate_max=1, token=TOKEN, env=SECRETS
    )


def with_gate(folder, script):
    """A coder's script that makes `script` the gate of its own branch, and changes something in every round."""
    (folder / "gate.sh").write_text(script)
    return f"cp {folder}/gate.sh .; echo round >> rounds"


def changed_in_any_commit(team, feature_id):
    return set(git(team.repo, "log", "-c", "--format=", "--name-only", f"main..feat/{feature_id}").split())


def test_the_brief_has_the_spec_the_instructions_and_the_last_failure(team, tmp_path):
    gate = with_gate(tmp_path, "[ $(wc -l < rounds) = 2 ] || { echo expected two rounds; exit 1; }")
    script = f'{gate}; printf %s "$BRIEF" > {tmp_path}/brief'
    feature_id = offered(team, "Briefed", script, acceptance_criteria="It greets.", files_to_modify=["hello.py"])

    brief = (tmp_path / "brief").read_text()
    for part in ("# Briefed", script, "It greets.", "hello.py", "\nIndent with tabs.\n", "expected two rounds", GATE):
        assert part in brief
    run = ["coder_started", "coder_ended"]
    assert events(team, feature_id) == ["claimed", *run, "gate_failed", "sent_back", *run, "gate_passed", "offered"]


def test_neither_coder_nor_gate_sees_the_daemons_tokens(team, tmp_path):
    offered(team, "Environment", f"env > {tmp_path}/coder; {with_gate(tmp_path, f'env > {tmp_path}/gate')}")
    for seen in ((tmp_path / name).read_text() for name in ("coder", "gate")):
        assert "PATH=" in seen
        assert not [secret for secret in (TOKEN, *SECRETS.values()) if secret in seen]


def test_the_gate_runs_on_exactly_the_offered_commit(team, tmp_path):
    latch = Latch(tmp_path)
    gate = f"[ ! -e ignored ] || exit 1; git rev-parse HEAD >> {tmp_path}/gated; touch litter; {latch.script}"
    feature_id = team.ready("Exact", f"run: touch ignored; {with_gate(tmp_path, gate)}")
    latch.reached()
    late = commit(workspace(team, feature_id), {"late": "Committed while the gate ran.\n"})
    latch.open()
    team.reaches(feature_id, "in_review")

    assert (tmp_path / "gated").read_text().split()[-1] == late == git(team.repo, "rev-parse", f"feat/{feature_id}")
    assert changed_in_any_commit(team, feature_id) == {"gate.sh", "rounds", "late"}


@pytest.mark.parametrize(("gate", "said"), [("kill -9 $$", "killed by signal 9"), ("./no-such-gate", "status 127")])
def test_a_gate_that_does_not_finish_has_failed(team, tmp_path, gate, said):
    feature = blocked(team, said, with_gate(tmp_path, gate))
    assert said in feature["reason"]
    assert "offered" not in events(team, feature["id"])


def test_fix_rounds_are_bounded_and_unblocking_goes_on(team, tmp_path):
    feature = blocked(team, "Never passes", with_gate(tmp_path, "echo 3 tests failed; exit 1"))
    for part in ("3 tests failed", "local_gate_max", "unblock it"):
        assert part in feature["reason"]
    assert runs(team, feature["id"]) == 2

    (tmp_path / "gate.sh").write_text("true")
    team.call("board_unblock_feature", feature_id=feature["id"])
    team.reaches(feature["id"], "in_review")
    assert git(team.repo, "show", f"feat/{feature['id']}:rounds").split() == ["round"] * 3


def test_a_coder_that_changes_nothing_blocks_and_its_cost_is_unknown(team):
    feature = blocked(team, "Idle", "true")
    assert "changed nothing" in feature["reason"]
    assert progress(team, feature["id"])["spend"] == {
        "runs": 1,
        "tokens": None,
        "cost_usd": None,
        "runs_without_cost": 1,
    }


def test_a_coder_or_gate_that_hangs_is_ended_with_its_children(daemons, tmp_path):
    hang = f"sleep 600 & echo $$ $! >> {tmp_path}/pids; wait"
    team = daemons.team(
        coder=RUNS_THE_SPEC, coder_timeout_s=1.5, local_gate_cmd=hang, local_gate_timeout_s=0.5, local_gate_max=0
    )
    assert "The coder timed out" in blocked(team, "Coder hangs", hang)["reason"]
    assert "The gate timed out" in blocked(team, "Gate hangs", WRITES_A_FILE)["reason"]
    all_end((tmp_path / "pids").read_text().split())


def test_a_flood_is_cut_short_and_children_are_ended(team, tmp_path):
    script = f"echo first; yes flood | head -c 20000000 >&2; sleep 600 & echo $! > {tmp_path}/pid; touch work"
    log = f"{BOARD}/features/{offered(team, 'Flood', script)}/log"

    all_end([(tmp_path / "pid").read_text()])
    first = team.ok("GET", f"{log}?offset=0")
    assert first["text"].startswith("==== Coder run 1\nfirst\nflood\n")
    assert first["size"] < 2_200_000
    assert team.ok("GET", f"{log}?offset={first['next_offset']}")["text"].startswith("flood\n")
    assert "is left out" in team.ok("GET", log)["text"]


@pytest.mark.parametrize("route", ["log", "progress"])
def test_an_unknown_feature_has_no_log_or_timeline(team, route):
    assert team.request("GET", f"{BOARD}/features/nothing/{route}").status_code == 404


def test_a_cancel_stops_the_coder_and_keeps_its_work(team, tmp_path):
    latch = Latch(tmp_path)
    feature_id = team.ready("Cancelled", f"run: touch half; {latch.script}")
    latch.reached()
    team.call("board_cancel_feature", feature_id=feature_id)

    all_end(latch.pids)
    eventually(lambda: "kept" in events(team, feature_id))
    eventually(lambda: workspace(team, feature_id) is None)
    [clone] = team.home.glob("boards/*/clone.git")
    kept = git(clone, "for-each-ref", "--format=%(refname)", f"refs/kept/{feature_id}")
    assert "half" in git(clone, "ls-tree", "--name-only", kept).split()
    assert f"feat/{feature_id}" not in branches(team.repo)


@pytest.mark.parametrize("then", ["true", f"{COMMIT} mine"], ids=["left", "committed"])
def test_the_board_is_never_in_a_commit(team, tmp_path, then):
    script = f"touch work .beads/new; echo b: 2 >> .beads/config.yaml; {then}"
    assert changed_in_any_commit(team, offered(team, tmp_path.name, script)) == {"work"}


def test_the_board_is_left_out_of_a_run_that_was_cut_short(team, tmp_path):
    latch = Latch(tmp_path)
    first = f"touch work .beads/new; {COMMIT} mine; touch $(git rev-parse --git-path HEAD.lock); {latch.script}"
    feature_id = team.ready("Cut short", f"run: [ -e work ] || {{ {first}; }}; touch more")
    latch.reached()
    team.call("board_requeue_feature", feature_id=feature_id)

    team.reaches(feature_id, "in_review")
    assert changed_in_any_commit(team, feature_id) == {"work", "more"}


def test_a_hostile_title_stays_text(team, tmp_path):
    title = f"--amend $(touch {tmp_path}/ran) `touch {tmp_path}/ran` \"'; <b>\x1b[31m\n# é"
    feature_id = offered(team, title)

    subject = git(team.repo, "log", "-1", "--format=%s", f"feat/{feature_id}")
    assert subject.startswith("feat: --amend $(touch ")
    assert git(team.repo, "show", f"feat/{feature_id}:{feature_id}.txt") == team.feature(feature_id)["title"]
    assert not (tmp_path / "ran").exists()
    assert "\x1b" not in subject + team.log


def conflicting(team, name, resolution):
    """An offer that the base then conflicts with; `resolution` is what the coder does about it."""
    script = f"if [ -e {name} ]; then {resolution}; else echo ours > {name}; echo c: 3 >> .beads/config.yaml; fi"
    feature_id = offered(team, name, script)
    head = git(team.repo, "rev-parse", f"feat/{feature_id}")
    commit(team.repo, {name: "theirs\n", ".beads/config.yaml": f"a: {name}\n"})
    eventually(lambda: runs(team, feature_id) == 2, explain=lambda: team.log)
    return feature_id, head


@pytest.mark.parametrize(("name", "then"), [("left", "true"), ("committed", f"touch .beads/new; {COMMIT} merged")])
def test_a_conflict_is_resolved_in_a_fix_round(team, name, then):
    feature_id, _ = conflicting(team, name, f"echo both > {name}; {then}")
    team.reaches(feature_id, "in_review")

    assert changed_in_any_commit(team, feature_id) == {name}
    team.call("board_merge", feature_id=feature_id)
    assert (team.repo / name).read_text() == "both\n"
    assert runs(team, feature_id) == 2


@pytest.mark.parametrize(("name", "resolution"), [("nil", "true"), ("fails", "exit 1"), ("markers", f"{COMMIT} x")])
def test_an_unresolved_conflict_blocks_with_nothing_half_done(team, name, resolution):
    feature_id, head = conflicting(team, name, resolution)

    assert "conflicts with main" in team.reaches(feature_id, "blocked")["reason"]
    folder = workspace(team, feature_id)
    assert git(folder, "rev-parse", "HEAD") == head
    assert git(folder, "status", "--porcelain", "--untracked-files=no") == ""
    assert not (folder / git(folder, "rev-parse", "--git-path", "MERGE_HEAD")).exists()


def test_a_merge_that_a_person_resolved_but_did_not_commit_is_kept(team):
    feature_id, _ = conflicting(team, "person", "true")
    team.reaches(feature_id, "blocked")
    folder = workspace(team, feature_id)
    git(folder, "merge", "--no-commit", "-X", "ours", "main")
    (folder / "person").write_text("by hand\n")
    team.call("board_unblock_feature", feature_id=feature_id)

    team.reaches(feature_id, "in_review")
    assert git(team.repo, "show", f"feat/{feature_id}:person") == "by hand"
