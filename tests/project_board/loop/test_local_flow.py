from tests.support.repos import git
from tests.support.teams import WRITES_A_FILE
from tests.support.waiting import eventually


def test_auto_merge_ships_a_feature_and_clears_up(daemons):
    team = daemons.team(coder=WRITES_A_FILE, local_gate_cmd="ls *.txt", auto_merge=True)
    feature = team.reaches(team.ready("Greet"), "done")

    assert (team.repo / f"{feature['id']}.txt").read_text() == "Greet\n"
    assert feature["merge_commit"] == git(team.repo, "rev-parse", "main")
    eventually(lambda: git(team.repo, "branch", "--format=%(refname:short)") == "main")
    assert len(git(team.repo, "worktree", "list").splitlines()) == 1


def test_a_squash_by_hand_makes_the_feature_done(daemons):
    team = daemons.team(coder=WRITES_A_FILE)
    feature_id = team.reaches(team.ready("Greet"), "in_review")["id"]
    git(team.repo, "merge", "--squash", f"feat/{feature_id}")
    git(team.repo, "commit", "-m", "A message that names nothing")

    assert team.reaches(feature_id, "done")["merge_commit"] == git(team.repo, "rev-parse", "main")
