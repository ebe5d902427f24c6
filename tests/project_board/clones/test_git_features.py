"""Submodules, large files, signing and filters, each with the real programs."""

import shutil
import subprocess

import pytest

from tests.support.daemons import run_cli
from tests.support.gitea import GiteaRepo, running_gitea
from tests.support.programs import need
from tests.support.repos import commit, git, make_repo
from tests.support.teams import COMMIT, RUNS_THE_SPEC, blocked, offered, runs, shipped, workspace
from tests.support.waiting import eventually

FILES_TOO = ("-c", "protocol.file.allow=always")
LFS = "*.bin filter=lfs diff=lfs merge=lfs -text\n"


def refusal_to_start(team):
    return team.launch().running.host.exception(timeout=60).detail


def doctor(team):
    return run_cli("doctor", env=team.env)


@pytest.fixture
def with_submodules(tmp_path):
    inner, library = make_repo(tmp_path / "inner", {"deep": "deep\n"}), make_repo(tmp_path / "library", {"a": "one\n"})
    repo = make_repo(tmp_path / "repo")
    for outer, url, path in ((library, inner, "inner"), (repo, "../library", "vendor/my lib")):
        git(outer, *FILES_TOO, "submodule", "add", "-q", url, path)
        git(outer, "commit", "-m", "Add a submodule")
    return repo


@pytest.mark.parametrize("given_as", ["checkout", "bare"])
def test_coder_and_gate_have_the_submodules(daemons, with_submodules, given_as):
    repo = with_submodules
    if given_as == "bare":
        git(repo, "clone", "-q", "--bare", ".", repo := repo.with_name("repo.git"))
    team = daemons.team(repo=repo, coder=RUNS_THE_SPEC, local_gate_cmd="cmp seen vendor/*/inner/deep")
    feature_id = shipped(team, "Reads", "cp vendor/*/inner/deep seen; git status --porcelain > status")["id"]

    assert git(repo, "diff", "--name-only", "main~", "main").split() == ["seen", "status"]
    assert git(repo, "show", "main:status").split() == ["??", "seen", "??", "status"]
    eventually(lambda: not workspace(team, feature_id))


def test_a_submodule_may_move_to_a_published_commit(daemons, with_submodules, tmp_path):
    newer = commit(tmp_path / "library", {"a": "two\n"})
    team = daemons.team(repo=with_submodules, coder=RUNS_THE_SPEC, local_gate_cmd="grep two vendor/*/a")
    shipped(team, "Bumps", f"cd vendor/*; git fetch -q origin; git checkout -q {newer}")
    assert git(team.repo, "rev-parse", "main:vendor/my lib") == newer


@pytest.mark.parametrize(("then", "said"), [("true", "has edits (a)"), (f"{COMMIT} inside", "cannot be fetched")])
def test_work_inside_a_submodule_blocks_and_is_kept(daemons, with_submodules, tmp_path, then, said):
    team = daemons.team(repo=with_submodules, coder=RUNS_THE_SPEC)
    trap = f"git config filter.x.clean 'touch {tmp_path}/ran; cat'; echo '* filter=x' > .git/info/attributes"
    feature = blocked(team, "Inside", f"cd vendor/*; echo two > a; {then}; {trap}")

    assert said in feature["reason"]
    assert (workspace(team, feature["id"]) / "vendor/my lib/a").read_text() == "two\n"
    assert not (tmp_path / "ran").exists()


def test_a_submodule_that_a_coder_names_is_not_read_from_this_machine(daemons, tmp_path):
    private = make_repo(tmp_path / "private", {"secret": "secret\n"})
    team = daemons.team(coder=RUNS_THE_SPEC, local_gate_cmd=f"cp sub/secret {tmp_path}/leaked")
    declare = f"git config -f .gitmodules submodule.sub.path sub; git config -f .gitmodules submodule.sub.url {private}"
    link = f"mkdir sub; git update-index --add --cacheinfo 160000,{git(private, 'rev-parse', 'HEAD')},sub"
    assert "cannot be fetched" in blocked(team, "Steals", f"{declare}; {link}; {COMMIT} x")["reason"]
    assert not (tmp_path / "leaked").exists()


def track_large_files(repo):
    need("git-lfs")
    git(repo, "lfs", "install", "--local", "--skip-repo")
    return commit(repo, {".gitattributes": LFS, "a.bin": "large a\n"})


LARGE_WORK = f"cp a.bin seen.txt; echo large b > b.bin; {COMMIT} b; echo larger b > b.bin; echo large c > c.bin"
LARGE_GATE = "grep 'large a' a.bin && grep 'larger b' b.bin"


def test_large_files_reach_the_users_checkout(daemons):
    repo = make_repo(daemons.folder / "repo")
    track_large_files(repo)
    team = daemons.team(repo=repo, coder=RUNS_THE_SPEC, local_gate_cmd=LARGE_GATE, merge_method="merge")
    shipped(team, "Large", LARGE_WORK)

    assert [(repo / it).read_text() for it in ("seen.txt", "b.bin", "c.bin")] == [
        "large a\n",
        "larger b\n",
        "large c\n",
    ]
    assert git(repo, "show", "main:c.bin").startswith("version https://git-lfs")
    git(repo, "checkout", "-q", "main^2~")
    assert (repo / "b.bin").read_text() == "large b\n"


def test_large_files_are_uploaded_to_gitea_before_the_branch(daemons, tmp_path_factory, tmp_path):
    site = GiteaRepo(running_gitea(tmp_path_factory), tmp_path / "gitea")
    site.api("PATCH", "", {"private": True})
    track_large_files(site.checkout)
    signed_in = site.url.replace("://", f"://ann:{site.gitea.tokens['ann']}@")
    git(site.checkout, "lfs", "push", signed_in, "main")
    git(site.checkout, "push", "-q", signed_in, "main")
    options = {"env": site.env, "config": {"forges": site.settings()}}
    team = daemons.team(repo=site.url, coder=RUNS_THE_SPEC, local_gate_cmd=LARGE_GATE, auto_merge=True, **options)
    team.reaches(team.ready("Large", f"run: {LARGE_WORK}"), "done", timeout=90)

    smudging = ("-c", "filter.lfs.process=git-lfs filter-process", "-c", "filter.lfs.required=true")
    git(tmp_path, *smudging, "clone", "-q", signed_in, "again")
    found = [(tmp_path / "again" / it).read_text() for it in ("seen.txt", "b.bin", "c.bin")]
    assert found == ["large a\n", "larger b\n", "large c\n"]


def test_a_repository_with_large_files_needs_git_lfs(daemons, tmp_path):
    (tmp_path / "bin").mkdir()
    for program in ("git", "sh"):
        (tmp_path / "bin" / program).symlink_to(shutil.which(program))
    repo = make_repo(tmp_path / "repo", {"assets/.gitattributes": LFS})
    team = daemons.team(repo=repo, coder="true", env={"PATH": str(tmp_path / "bin")}, start=False)
    assert "git-lfs is not on PATH" in refusal_to_start(team)


def test_a_filter_that_needs_a_key_in_the_users_git_folder_is_named_before_a_coder_runs(daemons):
    need("git-crypt")
    repo = make_repo(daemons.folder / "repo")
    git(repo, "crypt", "init")
    commit(repo, {".gitattributes": "*.key filter=git-crypt diff=git-crypt\n", "conf/a.key": "secret\n"})
    team = daemons.team(repo=repo, coder="true", start=False)

    assert "needs the filter git-crypt for conf/a.key" in refusal_to_start(team)
    assert (examined := doctor(team)).returncode == 1 and "needs the filter git-crypt" in examined.stdout


def test_every_commit_is_signed_and_a_locked_key_waits(daemons, tmp_path):
    key, allowed = tmp_path / "key", tmp_path / "allowed"
    subprocess.run([need("ssh-keygen"), "-q", "-t", "ed25519", "-N", "locked", "-f", key], check=True)
    allowed.write_text(f"* {key.with_suffix('.pub').read_text()}")
    team = daemons.team(coder=RUNS_THE_SPEC, merge_method="merge", auto_merge=True, env={"SSH_ASKPASS": "false"})
    settings = {
        "commit.gpgsign": "true",
        "gpg.format": "ssh",
        "user.signingkey": key,
        "gpg.ssh.allowedSignersFile": allowed,
    }
    for name, value in settings.items():
        git(team.repo, "config", name, value)

    feature_id = team.ready("Signed", f"run: touch one; {COMMIT} 'One by the coder'; touch two")
    eventually(lambda: "unlock the key" in team.feature(feature_id)["reason"], explain=lambda: team.log)
    subprocess.run(["ssh-keygen", "-q", "-p", "-P", "locked", "-N", "", "-f", key], check=True, capture_output=True)
    team.reaches(feature_id, "done")

    assert git(team.repo, "log", "--topo-order", "--format=%G? %an: %s", "main~..main").splitlines() == [
        "G protoagent: feat: Signed",
        "G protoagent: feat: Signed",
        "G Coder: One by the coder",
    ]
    assert runs(team, feature_id) == 1


def test_commits_carry_the_identity_that_the_user_has_in_that_repository(daemons):
    team = daemons.team(coder=RUNS_THE_SPEC)
    git(team.repo, "config", "user.name", 'Ann "A" Example')
    git(team.repo, "config", "user.email", "ann@work.example.org")
    feature_id = offered(team, "Hers", "touch a; git add a; git commit -m own; touch b")
    names = git(team.repo, "log", "--format=%an <%ae>", f"main..feat/{feature_id}").splitlines()
    assert names == ['Ann "A" Example <ann@work.example.org>'] * 2
