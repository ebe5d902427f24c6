import pytest

from protoagent.basics.errors import ConfigError
from protoagent.config.cascade import Config, Layer
from tests.support.daemons import BOARD

NARROW = "the-narrow-token"


def test_the_pm_token_drives_the_board_and_nothing_else(daemons):
    team = daemons.team(
        token="the-owners-token", env={"A2A_FEDERATION_TOKEN": NARROW}, coder="true", loop_enabled=False
    )
    pm = daemons.pm()
    pm.ok("POST", "/api/fleet/remotes", {"name": "team", "url": team.url, "token": NARROW})
    made = pm.call("portfolio_dispatch", board="team", title="T", spec="S")["feature"]["id"]
    assert pm.call("portfolio_rollup")["totals"] == {"ready": 1}
    assert pm.call("portfolio_cancel_feature", board="team", feature_id=made)["feature"]["state"] == "cancelled"

    def as_pm(method, path, **body):
        return team.request(method, path, headers={"Authorization": f"Bearer {NARROW}"}, json=body)

    for method, path in (
        ("GET", "/api/plugins"),
        ("POST", "/api/plugins/install"),
        ("POST", "/api/plugins/project_board/disable"),
        ("DELETE", "/api/plugins/project_board"),
        ("GET", "/api/fleet"),
        ("GET", "/api/fleet/discover"),
        ("POST", "/api/fleet/remotes"),
        ("POST", "/api/tools/delegate_to"),
    ):
        assert as_pm(method, path).status_code == 403, path
    names = {it["name"] for it in as_pm("GET", "/api/tools").json()["tools"]}
    assert {it for it in names if not it.startswith("board_")} == {"list_approvals", "get_approval", "answer_approval"}
    assert as_pm("GET", f"{BOARD}/summary").status_code == 200
    assert team.call("delegate_to", target="coder", query="x")["reply"] == ""
    assert NARROW not in team.log + pm.log


@pytest.mark.parametrize("token", ["", NARROW])
def test_a_pm_token_that_restricts_nobody_is_refused(token):
    with pytest.raises(ConfigError, match=r"a\.yaml: auth needs a token of its own"):
        Config([Layer("a.yaml", {"auth": {"token": token, "pm_token": NARROW}})])
