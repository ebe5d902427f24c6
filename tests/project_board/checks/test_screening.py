"""What goes back to the coder before it can leave the team."""

import hashlib

import pytest

from tests.support.repos import commit, git, make_repo
from tests.support.teams import COMMIT, RUNS_THE_SPEC, blocked, branches, events, offered, runs, shipped, workspace

# Made up here, so that this file holds nothing that looks like a credential.
NOISE = hashlib.sha512(b"screening").hexdigest().translate(str.maketrans("01abx", "GHJKL"))
PRIVATE_KEY = f"-----BEGIN OPENSSH {'PRIVATE'} KEY-----\n{NOISE}\n"
KNOWN = f"known{NOISE[:20]}"


@pytest.fixture(scope="module")
def team(shared_daemons):
    repo = make_repo(shared_daemons.folder / "repo", {"file": "file\n", "old.pem": PRIVATE_KEY})
    limits = {"local_gate_max": 1, "max_file_mb": 1, "max_pending_reviews": 100}
    return shared_daemons.team(repo=repo, coder=RUNS_THE_SPEC, env={"GH_TOKEN": KNOWN}, **limits)


@pytest.mark.parametrize(
    ("script", "said"),
    [
        (f"echo a > file; git stash; echo b > file; {COMMIT} b; git stash pop; git reset -q", "has a conflict marker"),
        ("printf '<<<<<<< ours\\r\\na\\r\\n' > new", "new:1 has a conflict marker"),
        ("ln -s /etc/hostname link", "link is a link to something outside"),
        ("mkdir a; ln -s ../../up a/link", "a/link is a link to something outside"),
        ('echo "-e $PWD" > requirements.txt', "requirements.txt:1 names a folder of this team's"),
        ('echo "cd $PWD" > run.sh', "run.sh:1 names a folder of this team's"),
        (
            f"mkdir sub; git update-index --add --cacheinfo 160000,{'1' * 40},sub; {COMMIT} x",
            "sub is a link to another",
        ),
        (f"echo oid sha256:{'1' * 64} > a.bin", "points to a Git LFS file"),
    ],
    ids=["stash", "crlf", "absolute link", "escaping link", "path", "script", "gitlink", "pointer"],
)
def test_what_is_broken_or_works_only_here_goes_back_to_the_coder(team, tmp_path, script, said):
    again = f'printf %s "$BRIEF" > {tmp_path}/brief'
    feature = blocked(team, tmp_path.name, f"if [ -e once ]; then {again}; else touch once; {script}; fi")
    assert said in (tmp_path / "brief").read_text() and said in feature["reason"]
    assert "offered" not in events(team, feature["id"])


@pytest.mark.parametrize(
    "meanwhile",
    [f"echo b > file; {COMMIT} b", "echo b > file; git add file", f"git rm -q file; {COMMIT} gone"],
    ids=["committed", "staged", "deleted"],
)
def test_a_stash_that_a_coder_leaves_in_conflict_goes_back_to_it(team, tmp_path, meanwhile):
    first = f"touch {tmp_path}/ran; echo a > file; git stash; {meanwhile}; git stash pop; touch half"
    again = f'printf %s "$BRIEF" > {tmp_path}/brief; echo ab > file'
    feature_id = offered(team, tmp_path.name, f"if [ -e {tmp_path}/ran ]; then {again}; else {first}; fi")
    assert "unresolved conflict" in (tmp_path / "brief").read_text()
    assert git(team.repo, "show", f"feat/{feature_id}:file") == "ab"


def test_a_stash_that_is_resolved_but_not_staged_is_offered_whole(team):
    script = f"echo a > file; git stash; echo b > file; {COMMIT} b; git stash pop; echo ab > file; echo rest > rest"
    feature_id = offered(team, "Resolved", script)
    assert [git(team.repo, "show", f"feat/{feature_id}:{it}") for it in ("file", "rest")] == ["ab", "rest"]
    assert runs(team, feature_id) == 1


def test_naming_a_file_does_not_excuse_a_marker_in_it(team):
    script = f"echo a > file; git stash; echo b > file; {COMMIT} b; git stash pop; git reset -q"
    feature_id = team.ready("Named", f"run: test -e once || {{ touch once; {script}; }}", files_to_modify=["file"])
    assert "has a conflict marker" in team.reaches(feature_id, "blocked")["reason"]


SECRETS = {
    "environment file": (".env", f"export API_KEY='{NOISE[:12]}'\n"),
    "private key": ("deploy", PRIVATE_KEY.replace(NOISE, NOISE[::-1]).replace("OPENSSH", "RSA")),
    "token": ("ci.py", f"TOKEN = 'ghp_{NOISE[:36]}'\n"),
    "the team's own": ("notes", f"{KNOWN}\n"),
    "huge": ("data", NOISE * 10_000),
}


@pytest.mark.parametrize("kind", SECRETS)
def test_a_secret_or_a_huge_file_is_in_no_commit_that_leaves(team, tmp_path, kind):
    name, text = SECRETS[kind]
    (tmp_path / "secret").write_text(text)
    first = f"cp {tmp_path}/secret {name}; touch work; {COMMIT} first"
    script = f'if [ -e work ]; then printf %s "$BRIEF" > {tmp_path}/brief; rm {name}; else {first}; fi'
    feature_id = offered(team, kind, script)

    assert git(team.repo, "log", "--format=", "--name-only", f"main..feat/{feature_id}").split() == ["work"]
    assert git(tmp_path, "hash-object", "secret") not in git(
        team.repo, "cat-file", "--batch-all-objects", "--batch-check"
    )
    told = (tmp_path / "brief").read_text()
    assert ("over the limit of 1 MiB" if kind == "huge" else "holds a secret") in told
    assert not [it for it in (NOISE[:12], NOISE[::-1][:12]) if it in told + team.log + str(team.features())]


def test_a_secret_is_never_pushed_to_a_remote(daemons, tmp_path):
    git(make_repo(tmp_path / "seed"), "clone", "-q", "--bare", ".", remote := tmp_path / "api.git")
    (tmp_path / "secret").write_text(SECRETS["environment file"][1])
    team = daemons.team(repo=remote, coder=RUNS_THE_SPEC)
    first = f"cp {tmp_path}/secret .env; touch work; {COMMIT} first"
    shipped(team, "Pushed", f"if [ -e work ]; then rm .env; else {first}; fi")

    assert git(tmp_path, "hash-object", "secret") not in git(remote, "cat-file", "--batch-all-objects", "--batch-check")
    assert git(remote, "ls-tree", "--name-only", "main").split() == ["README.md", "work"]


def test_a_file_of_110_mib_goes_back_to_the_coder_with_no_limit_set(daemons):
    team = daemons.team(coder=RUNS_THE_SPEC)
    feature_id = offered(team, "Huge", "if [ -e data ]; then rm data; else touch work; truncate -s 110M data; fi")
    assert git(team.repo, "log", "--format=", "--name-only", f"main..feat/{feature_id}").split() == ["work"]


def test_a_blocked_branch_with_a_secret_is_not_put_in_the_users_repository(team, tmp_path):
    (tmp_path / "secret").write_text(SECRETS["environment file"][1])
    for title, then in (("Stubborn", "true"), ("Fails", "exit 1")):
        feature_id = blocked(team, title, f"cp {tmp_path}/secret .env; {then}")["id"]
        assert f"feat/{feature_id}" not in branches(team.repo) and (workspace(team, feature_id) / ".env").exists()


def test_a_secret_that_is_ignored_and_untracked_again_is_left_out(team, tmp_path):
    (tmp_path / "secret").write_text(SECRETS["environment file"][1])
    script = f"if [ -e .env ]; then echo .env > .gitignore; git rm -q --cached .env; else cp {tmp_path}/secret .env; fi"
    feature_id = offered(team, "Ignores it", script)
    assert git(team.repo, "log", "--format=", "--name-only", f"main..feat/{feature_id}").split() == [".gitignore"]


@pytest.mark.parametrize(
    ("script", "named"),
    [
        ("git mv old.pem moved.pem", []),
        ("echo API_KEY=put-yours-here > .env.example; ln -s file link; printf 'Title\\n=======\\n' > page.rst", []),
        ("echo '<<<<<<< HEAD' > conflicts.md; seq 300000 > data", ["./conflicts.md", "data"]),
    ],
    ids=["moved", "harmless", "named"],
)
def test_what_only_looks_wrong_is_offered_at_once(team, tmp_path, script, named):
    assert runs(team, offered(team, tmp_path.name, script, files_to_modify=named)) == 1


def test_a_conventional_title_and_the_coders_trailers_are_kept(team):
    trailer = "Signed-off-by: Coder <coder@example.org>"
    feature = shipped(team, "fix(api): x", f"touch fixed; {COMMIT} own --signoff")
    assert git(team.repo, "log", "-1", "--format=%B") == f"fix(api): x\n\nFeature: {feature['id']}\n{trailer}"


def hook(folder, name, script):
    folder.mkdir(exist_ok=True, parents=True)
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)


@pytest.mark.parametrize("place", [".git/hooks", ".husky/_"])
def test_the_users_pre_commit_hook_sees_the_change_and_its_refusal_goes_to_the_coder(daemons, tmp_path, place):
    team = daemons.team(coder=RUNS_THE_SPEC)
    hook(team.repo / place, "pre-commit", "! git diff --cached | grep '^+.*debug' || { echo no debugging; exit 1; }")
    if place != ".git/hooks":
        git(team.repo, "config", "core.hooksPath", place)
    own_hook = "mkdir -p .git/hooks; echo exit 0 > .git/hooks/pre-commit"
    script = (
        f'if [ -e a ]; then printf %s "$BRIEF" > {tmp_path}/brief; echo clean > a; else echo debug > a; {own_hook}; fi'
    )
    shipped(team, "Hooked", script)

    assert "pre-commit hook refused" in (brief := (tmp_path / "brief").read_text()) and "no debugging" in brief
    assert git(team.repo, "ls-files").split() == ["README.md", "a"] and (team.repo / "a").read_text() == "clean\n"


def test_what_a_formatting_hook_mends_is_committed_without_another_coder_run(daemons):
    team = daemons.team(coder=RUNS_THE_SPEC)
    hook(team.repo / ".git/hooks", "pre-commit", "grep -q TIDY a || { echo TIDY > a; exit 1; }")
    feature = shipped(team, "Untidy", "echo untidy > a")
    assert (git(team.repo, "show", "main:a"), runs(team, feature["id"])) == ("TIDY", 1)


def test_every_message_that_leaves_has_passed_the_users_commit_msg_hook(daemons):
    team = daemons.team(coder=RUNS_THE_SPEC)
    commit(team.repo, {"first": "first\n"})
    hook(team.repo / ".git/hooks", "commit-msg", 'grep -q "^JIRA-" "$1" || { echo name a ticket; exit 1; }')
    feature_id = offered(team, "Ticket", f"if [ -e a ]; then {COMMIT} 'JIRA-7 Add a' --allow-empty; else touch a; fi")
    assert git(team.repo, "log", "--format=%s", f"main..feat/{feature_id}") == "JIRA-7 Add a"
    team.call("board_merge", feature_id=feature_id)
    assert git(team.repo, "log", "-1", "--format=%B") == f"JIRA-7 Add a\n\nFeature: {feature_id}"
