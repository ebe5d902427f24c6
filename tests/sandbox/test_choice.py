import asyncio
import json
import os

import pytest

from protoagent.jobs.sandbox import choice
from protoagent.jobs.sandbox.kinds import landlock
from protoagent.sdk import ConfigError, NoSandbox, Shared, load_config
from tests.support.cli import run_cli
from tests.support.sandboxes import need_kind, path_without, write
from tests.support.teams import WRITES_A_FILE, runs
from tests.support.waiting import eventually


@pytest.fixture(scope="module")
def bare_path(tmp_path_factory):
    """That of a fresh machine."""
    return path_without(tmp_path_factory.mktemp("bare") / "bin", "bwrap", "slirp4netns")


def test_the_default_is_bubblewrap_and_then_landlock(jobs_of, bare_path, monkeypatch):
    need_kind("bubblewrap"), need_kind("landlock")
    jobs = jobs_of(None)
    assert jobs.status().kind == "bubblewrap"
    monkeypatch.setenv("PATH", bare_path)
    assert jobs.status().kind == "landlock" and "apt install bubblewrap slirp4netns" in jobs.status().detail


def test_with_neither_no_job_starts_and_the_mend_is_given_after_one_probe(jobs_of, tmp_path, monkeypatch):
    jobs = jobs_of("auto")
    refusal = "bwrap: setting up uid map: Permission denied"
    write(tmp_path / "bin/bwrap", f"#!/bin/sh\necho >> {tmp_path}/probes; echo '{refusal}'; exit 1")
    write(tmp_path / "bin/slirp4netns", "#!/bin/sh\nexit 1")
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.environ['PATH']}")
    monkeypatch.setattr(choice, "APPARMOR_SWITCH", write(tmp_path / "apparmor", "1\n"))
    monkeypatch.setattr(landlock, "version", lambda: 0)
    jobs.configure(shared=Shared())
    assert not (tmp_path / "probes").exists()

    async def start_many():
        return await asyncio.gather(*(jobs.start("touch ran") for _ in range(5)), return_exceptions=True)

    for error in asyncio.run(start_many()):
        assert isinstance(error, NoSandbox)
        assert all(it in error.detail for it in (refusal, "/etc/apparmor.d/bwrap", "no Landlock", "sandbox.kind"))
    assert (tmp_path / "probes").read_text() == "\n" and not (jobs.folder / "ran").exists()


def test_landlock_serves_only_where_each_daemon_has_a_token(jobs_of, daemons):
    jobs = jobs_of(need_kind("landlock"))
    jobs.configure(token="")
    assert "this daemon has no token" in jobs.status().detail
    jobs.configure()
    daemons.folder = jobs.home
    (jobs.home / "homes").symlink_to(jobs.box)
    other = daemons.start("other")
    assert not jobs.status().kind and f"{jobs.box / 'other'} has no token" in jobs.status().detail
    other.stop()
    assert jobs.status().kind == "landlock"


def test_a_feature_waits_for_a_sandbox_without_using_a_run_and_doctor_says_why(daemons, bare_path):
    config, env = {"sandbox": {"kind": "auto"}}, {"PATH": bare_path}
    team = daemons.team(coder=WRITES_A_FILE, local_gate_cmd="true", config=config, env=env)
    feature_id = team.ready("Waits")
    eventually(lambda: "No job can start without a sandbox" in team.feature(feature_id)["reason"])
    assert runs(team, feature_id) == 0 and team.feature(feature_id)["board_state"] == "in_progress"
    findings = json.loads(run_cli("doctor", "--json", env=team.env).stdout)["findings"]
    (found,) = (it for it in findings if it["check"] == "sandbox")
    assert found["status"] == "failed" and "apt install bubblewrap" in found["detail"]
    team.configure({**team.config, "sandbox": {"kind": "off"}})
    team.restart().reaches(feature_id, "in_review")
    assert runs(team, feature_id) == 1


def test_the_demo_runs_on_a_machine_with_neither_program_and_says_what_it_has(bare_path):
    need_kind("landlock")
    done = run_cli("demo", "--exit", "--port", 0, env={"PATH": bare_path})
    assert done.returncode == 0 and "The sandbox of coders and gates is Landlock." in done.stdout, done


@pytest.mark.parametrize(("typed", "kind"), [("off", "off"), ("' Landlock'", "landlock"), ("~", "off")])
def test_the_kind_is_read_as_people_type_it_over_that_of_the_box(tmp_path, typed, kind):
    write(tmp_path / "config.yaml", f"sandbox: {{kind: {typed}}}")
    assert load_config(tmp_path).settings.sandbox.kind == kind


@pytest.mark.parametrize("section", ["{kind: on}", "{kind: wrapper}", "{kind: docker}", "{ports: [0]}"])
def test_a_bad_section_is_refused(tmp_path, section):
    write(tmp_path / "config.yaml", f"sandbox: {section}")
    with pytest.raises(ConfigError, match="sandbox"):
        load_config(tmp_path)
