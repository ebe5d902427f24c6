import json

from tests.support.beads import close_as_merged

HOSTILE = "[red]$(touch x)\x1b[2J\x9b\n-rf"


def test_the_commands_print_tables_and_json(fleet, tmp_path):
    def out(*args):
        done = fleet.pm.cli(*args)
        assert (done.returncode, done.stderr) == (0, "")
        assert "\x1b" not in done.stdout and "\x9b" not in done.stdout
        return done.stdout

    def rows(*args):
        return [line.split() for line in out(*args).splitlines()]

    assert rows("boards")[1] == ["team-api", fleet.api.url, "reachable"]
    assert "baseline" in out("diff")
    (tmp_path / "spec.md").write_bytes("One\r\nTwo".encode("utf-8-sig"))
    made = json.loads(out("dispatch", "team-api", HOSTILE, "--spec-file", tmp_path / "spec.md", "--json"))["feature"]
    assert (made["title"], fleet.api.feature(made["id"])["spec"]) == (HOSTILE, "One\nTwo")
    assert out("board", "team-api").splitlines()[1].endswith(r"[red]$(touch x)\x1b[2J\x9b\n-rf")
    assert "is held until" in out("link", "team-web:page", f"team-api:{made['id']}", "--title", "Page", "--spec", "S")
    assert rows("plan")[1][3:] == ["blocking", "(ready)", "held"]
    assert rows("rollup")[1] == ["team-api", "0", "1", "0", "0", "0", "0", "0"]
    assert "  One\n  Two" in out("feature", "team-api", made["id"])
    close_as_merged(fleet.api, made["id"])
    assert rows("autodispatch")[1][3] == "Page"
    assert [row[:2] for row in rows("diff")[1:]] == [["team-api", "merged"], ["team-web", "new"]]
    assert out("cancel", "team-web", fleet.web.features()[0]["id"]).endswith("is cancelled.\n")
    fleet.web.call("board_create_feature", title="Long " * 90)
    assert len(out("board", "team-web").splitlines()[0]) < 100


def test_a_mistake_is_one_sentence_on_stderr(fleet):
    for args, cause in (
        (("dispatch", "nope", "T", "S"), "the boards are: team-api, team-web"),
        (("dispatch", "team-api", "T"), "spec is required"),
        (("dispatch", "team-api", "字" * 200, "S"), "500 bytes"),
        (("link", "team-web:a", "team-api:b", "--title", "T"), "both a title and a spec"),
        (("link", "team-web:a"), "Name both ends"),
        (("board", "team-api", "--state", "blokced"), "state should be 'backlog', 'ready'"),
    ):
        done = fleet.pm.cli(*args)
        assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (1, "", 1)
        assert cause in done.stderr


def test_a_link_to_nothing_and_a_dropped_spec_are_pointed_out(fleet):
    pm, feature_id = fleet.pm, fleet.api.ready("Search", "Vague.")
    assert (
        "the wait will not end"
        in pm.cli("link", "team-web:a", "team-api:bd-nope", "--title", "T", "--spec", "S").stdout
    )
    assert "nothing is held" in pm.cli("link", "team-web:nope", f"team-api:{feature_id}").stdout
    assert "team-web:a is held. team-api:bd-nope is not there" in pm.cli("rollup").stdout
    assert "but not this spec" in pm.cli("dispatch", "team-api", "Search", "Clear.").stderr

    fleet.api.call("board_block_feature", feature_id=feature_id)
    assert pm.cli("unblock", "team-api", feature_id, "--spec", "Clear.").stdout.endswith("is ready.\n")
    assert fleet.api.feature(feature_id)["spec"] == "Clear."
