import asyncio
import json
import os
from pathlib import Path

import pytest

from protoagent.jobs.sandbox import toolchains
from protoagent.sdk import CannotStart, Login
from tests.support.repos import make_repo
from tests.support.sandboxes import write
from tests.support.waiting import eventually

LOGIN = Login("AGENT_HOME", ".agent", credentials=["auth.json"], settings=["settings.json", "config.toml"])


def test_a_job_writes_its_folder_a_home_that_stays_and_a_temporary_folder_that_goes(jobs):
    jobs.says('echo 1 > made; mkdir a b; touch a/f; mv a/f b; echo 2 > ~/cached; echo 3 > "$TMPDIR/passing"')
    assert (jobs.folder / "made").read_text() == "1\n" and not (jobs.home / "cached").exists()
    assert jobs.says('cat ~/cached; ls "$TMPDIR" | grep -c passing; true').split() == ["2", "0"]
    assert not jobs.run("cat ~/cached", home="gate").ok
    assert list((jobs.root / "sandbox/jobs").iterdir()) == []


def test_a_job_can_neither_read_nor_change_what_is_not_its_own(jobs, tmp_path):
    places = [jobs.home / ".ssh", jobs.box, jobs.root, jobs.folder.with_name("two"), tmp_path / "elsewhere"]
    files = [write(it / "file") for it in places]
    assert jobs.readable(*files, own := write(jobs.folder / "own")) == {own}
    jobs.run("".join(f"echo x > {it}; echo x > {it}.new; ln {it} linked; mv {it} .; rm {it}\n" for it in files))
    assert [it.read_text() for it in files] == ["private\n"] * len(files)
    assert list(tmp_path.rglob("*.new")) == [] and [
        it for it in jobs.folder.iterdir() if it.read_text() == "private\n"
    ] == [own]


def test_what_is_hidden_stays_so_under_a_readable_folder_and_when_the_command_or_path_names_it(
    jobs, tmp_path, monkeypatch
):
    monkeypatch.setattr(toolchains, "SYSTEM", [*toolchains.SYSTEM, tmp_path])
    checkout = tmp_path / "src/checkout"
    jobs.sandbox.hide(checkout)
    hidden = [write(checkout / ".env"), write(checkout / "bin/tool"), write(jobs.root / "members.json")]
    hidden.append(write(jobs.home / "notes"))
    shown = {write(tmp_path / "src/beside"), write(checkout / ".venv/pyvenv.cfg"), write(checkout / ".venv/bin/tool")}
    (tmp_path / "alias").symlink_to(checkout)
    on_path = [checkout / ".venv/bin", checkout / "bin", checkout, jobs.home, jobs.root]
    monkeypatch.setenv("PATH", os.pathsep.join([*map(str, on_path), os.environ["PATH"]]))
    argv = ["sh", "-s", *map(str, [*hidden[:3], checkout, jobs.home, tmp_path / "alias/.env"])]
    assert jobs.readable(*hidden, *shown, tmp_path / "alias/.env", argv=argv) == shown


def test_it_runs_toolchains_under_the_home_and_the_scripts_that_its_command_names(jobs, monkeypatch):
    home = jobs.home
    write(home / ".pyenv/versions/3/bin/snake", "#!/bin/sh\necho snake")
    write(home / ".pyenv/shims/snake", "#!/bin/sh\nexec ~/.pyenv/versions/3/bin/snake")
    write(home / "node/lib/node_modules/tool/cli", '#!/bin/sh\ncat "$(dirname "$(realpath "$0")")/../data"')
    write(home / "node/lib/node_modules/data", "packaged\n")
    (home / ".local/bin").mkdir(parents=True)
    (home / ".local/bin/linked").symlink_to(home / "node/lib/node_modules/tool/cli")
    write(home / ".cargo/bin/crab", "#!/bin/sh\necho crab")
    write(home / "my scripts/coder.sh", "snake; linked; crab")
    folders = [home / it for it in (".pyenv/shims", ".local/bin", ".cargo/bin", "project/bin")]
    monkeypatch.setenv("PATH", os.pathsep.join([*map(str, folders), os.environ["PATH"]]))
    argv = ["sh", "-c", 'sh "$HOME/my scripts/coder.sh"']
    assert jobs.says(argv=argv).split() == ["snake", "packaged", "crab"]
    write(home / "project/bin/tool")
    others = [".cargo/credentials.toml", "project/.env", ".local/share/keyring", "my scripts/other"]
    assert jobs.readable(*(write(home / it) for it in others)) == set()


def test_the_settings_show_more_but_never_the_roots_inside(jobs, tmp_path):
    shown, writable, token = write(jobs.home / "notes"), write(tmp_path / "out/file"), write(jobs.root / "token")
    jobs.configure(read=["~"], write=[str(writable.parent)])
    assert jobs.readable(shown, writable, token) == {shown, writable}
    jobs.run(f"echo new > {shown}; echo new > {writable}")
    assert (shown.read_text(), writable.read_text()) == ("private\n", "new\n")


def test_a_setting_may_name_a_link_and_leaves_nothing_behind_when_it_goes(jobs):
    key, cache = write(jobs.home / ".ssh/key"), write(jobs.home / ".cache/inner/file").parents[1]
    (jobs.home / ".gitconfig").symlink_to(write(jobs.home / "dotfiles/gitconfig", "linked"))
    jobs.configure(read=["~/.gitconfig", "~/.cache/inner"], write=["~/.cache"])
    assert jobs.says(f"cat ~/.gitconfig; rm -r ~/.cache/inner; ln -s {key.parent} ~/.cache/inner") == "linked"
    assert jobs.readable(key) == set()
    jobs.configure()
    jobs.says("mkdir ~/.cache && touch ~/.cache/own")
    assert not (cache / "own").exists()


def test_a_read_only_job_reads_its_folder_and_what_it_is_given(jobs):
    own, given = write(jobs.folder / "own"), write(jobs.root / "clone/objects/one")
    beside = write(jobs.root / "clone/config")
    access = {"read_only": True, "read": [given.parent]}
    assert jobs.readable(own, given, beside, **access) == {own, given}
    assert not jobs.run(f"echo x > own || touch new || echo x > {given}", **access).ok


def test_links_that_a_job_leaves_lead_the_daemon_nowhere(jobs):
    key, original = write(jobs.home / ".ssh/key"), write(jobs.home / ".config/pip/pip.conf", "[global]\n# mine\n")
    jobs.says(f"rm -r ~/.config; ln -s {jobs.home}/.config ~/.config; ln -s {key} ~/.npmrc; ln -s {key} script")
    write(jobs.home / ".npmrc", "fund=false\n")
    assert jobs.says("cat ~/.npmrc ~/.config/pip/pip.conf").split() == ["fund=false", "[global]"]
    assert (key.read_text(), original.read_text()) == ("private\n", "[global]\n# mine\n")
    assert not jobs.run(argv=["cat", str(jobs.folder / "script")]).ok


def test_a_library_that_a_job_leaves_is_not_loaded_before_the_next_one_is_confined(jobs, monkeypatch):
    write(jobs.folder / "libc.so.6", "This is no library, so a program that loads it fails. " * 100)
    monkeypatch.setenv("LD_LIBRARY_PATH", f"{os.environ.get('LD_LIBRARY_PATH', '/usr/lib')}:")
    assert jobs.run("true").output.startswith("sh: error while loading shared libraries")


def test_an_agent_has_its_login_without_the_users_conversations_or_mcp_servers(jobs):
    auth = write(jobs.home / ".agent/auth.json", '{"token": "old"}')
    write(jobs.home / ".agent/settings.json", '{"model": "big", // mine\n "mcpServers": {"pm": "pm-token"},}')
    write(jobs.home / ".agent/config.toml", 'a = 1\n[mcp_servers.pm]\nargs = ["pm-token"]\n[tools]\nb = 2\n')
    said = jobs.says('cd "$AGENT_HOME"; cat *', logins=[LOGIN])
    assert said == '{"token": "old"}a = 1\n[tools]\nb = 2\n{"model": "big"}'
    assert jobs.readable(auth, write(jobs.home / ".agent/history"), logins=[LOGIN]) == set()
    assert not jobs.run("grep -r old ~").ok


@pytest.mark.parametrize(
    ("left", "kept"),
    [({"token": "new"}, "new"), ({"token": "new", "run": "x"}, "new"), ({}, "old"), ({"token": ""}, "old")],
)
def test_a_renewed_login_is_stored_and_nothing_else_is(jobs, left, kept):
    auth, settings = write(jobs.home / ".agent/auth.json", '{"token": "old"}'), jobs.home / ".agent/settings.json"
    jobs.says(f"cd $AGENT_HOME; echo '{json.dumps(left)}' | tee settings.json > new; mv new auth.json", logins=[LOGIN])
    assert json.loads(auth.read_text()) == {"token": kept} and not settings.exists()


async def test_a_renewal_reaches_the_user_and_other_jobs_while_they_still_run(jobs):
    auth = write(jobs.home / ".agent/auth.json", '{"token": "old"}')
    holds = "until grep -q {} $AGENT_HOME/auth.json; do sleep 0.05; done"
    other = f"touch began; {holds.format('new')}; touch saw-it"
    renews = "until [ -e began ]; do sleep 0.05; done; " + """echo '{"token": "new"}' > $AGENT_HOME/auth.json; """
    renews += "until [ -e saw-it ]; do sleep 0.05; done"
    ended = await asyncio.gather(*(jobs.start(it, logins=[LOGIN], timeout_s=30) for it in (other, renews)))
    assert all(it.ok for it in ended) and json.loads(auth.read_text()) == {"token": "new"}


async def test_a_link_in_place_of_a_lent_login_is_neither_read_nor_written(jobs):
    auth, other = write(jobs.home / ".agent/auth.json", '{"token": "old"}'), jobs.home / "other.json"
    write(other, '{"token": "other"}')
    script = f"ln -sf {other} $AGENT_HOME/auth.json; touch linked; until [ -e go ]; do sleep 0.05; done"
    running = asyncio.create_task(jobs.start(script, logins=[LOGIN]))
    await asyncio.to_thread(eventually, (jobs.folder / "linked").exists)
    write(auth, '{"token": "the users"}')
    write(jobs.folder / "go")
    assert (await running).ok
    assert [json.loads(it.read_text())["token"] for it in (auth, other)] == ["the users", "other"]


def test_a_job_starts_although_the_daemons_python_is_not_on_its_path(jobs, monkeypatch):
    monkeypatch.setenv("PATH", os.defpath)
    assert jobs.says("yes | head -1") == "y"


def test_a_missing_program_is_said_as_it_is_with_no_sandbox(jobs):
    with pytest.raises(CannotStart, match="no-such-program could not be started: No such file"):
        jobs.run(argv=["no-such-program"])


def test_a_failure_names_the_setting_only_on_evidence(jobs, tmp_path, monkeypatch):
    data, out = write(jobs.home / "data/set.csv"), write(jobs.home / "tools/file").parent
    monkeypatch.setenv("DATABASE_URL", "postgres://db")
    hid = f"The sandbox hid {data}, which sandbox.read can show."
    assert jobs.run(f"cat {data}").hint == jobs.run("cat ~/data/set.csv").hint == hid
    assert jobs.run('echo "${DATABASE_URL:?}"').hint == "It was not given DATABASE_URL, which env_passthrough can name."
    for script in (f"cat {tmp_path}/nowhere", f"echo {data}; false", f"cat {write(jobs.root / 'token')}", "env; false"):
        assert jobs.run(script).hint == ""
    assert jobs.run(f"git ls-remote {make_repo(jobs.home / 'lib')}").hint == hid.replace("data/set.csv", "lib")
    tool = write(tmp_path / "checkout/bin/tool", "#!/bin/sh")
    jobs.sandbox.hide(tmp_path / "checkout")
    monkeypatch.setenv("PATH", f"{tool.parent}:{os.defpath}")
    assert jobs.run("tool").hint == jobs.run(argv=["tool"]).hint == hid.replace(str(data), str(tool))
    jobs.configure(read=[str(out), "~/data"])
    assert (
        jobs.run(f"touch {out}/new").hint == f"The sandbox kept it from writing {out}, which sandbox.write can allow."
    )
    assert jobs.says("cat ~/data/set.csv") == "private"


def test_a_wrapper_is_given_the_command_and_a_description_and_keeps_the_users_home(jobs_of, tmp_path):
    jobs = jobs_of("off")
    script = f'#!/bin/sh\necho "$1 $HOME"; cp "$PROTOAGENT_SANDBOX" {tmp_path}/given.json; shift; exec "$@"'
    jobs.kind = "wrapper"
    jobs.configure(wrapper=[str(write(tmp_path / "wrap", script)), "--strict"], ports=[5432])
    outside, inside = jobs.says('echo "$HOME"').splitlines()
    given = json.loads((tmp_path / "given.json").read_text())
    assert outside == f"--strict {jobs.home}" and Path(inside).is_relative_to(jobs.root)
    assert (given["folder"], given["ports"]) == (str(jobs.folder), [5432])
    assert {inside, str(jobs.folder)} < set(given["write"]) and "/usr" in given["read"]
    assert str(jobs.box) in given["hidden"]


def test_passing_homes_share_their_caches_and_nothing_else(jobs, tmp_path):
    first, second = ({"home": "gate", "passing_home": tmp_path / name / "home"} for name in ("first", "second"))
    jobs.says("mkdir -p ~/.local/lib ~/.cache/pip; echo 1 > ~/.local/lib/six.py; echo 2 > ~/.cache/pip/six", **first)
    assert jobs.says("cat ~/.local/lib/six.py", **first) == "1"
    assert jobs.says("cat ~/.cache/pip/six; echo 3 > ~/.npm/index; ls ~/.local | grep -c lib; true", **second) == "2\n0"
    assert jobs.readable(first["passing_home"] / ".local/lib/six.py", **second) == set()
