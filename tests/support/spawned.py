"""Driving spawned teams through their PM."""

import json
import socket
from urllib.parse import urlsplit

from tests.support.waiting import eventually

BUILDS = 'echo built > "$PROTOAGENT_FEATURE_ID.txt"'


def spin_up(pm, name, repo, **arguments):
    return pm.call("portfolio_spinup_team", name=name, repo=str(repo), **arguments)


def send(pm, name, title="A feature"):
    return pm.call("portfolio_dispatch", board=name, title=title, spec="Do it.")["feature"]["id"]


def reaches(pm, name, feature, lane):
    def lanes():
        return {it["id"]: it["state"] for it in pm.call("portfolio_board_read", board=name)["features"]}

    eventually(lambda: lanes()[feature] == lane, explain=lanes)


def drain(pm, name):
    pm.call("portfolio_cancel_feature", board=name, feature_id=send(pm, name))


def row(pm, name):
    return next(it for it in pm.call("portfolio_teams")["teams"] if it["team"] == name)


def answers(pm, name):
    return any(it["board"] == name and it["reachable"] for it in pm.call("portfolio_boards")["boards"])


def listens(url):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", urlsplit(url).port)) == 0


def kept(pm):
    result = pm.call("portfolio_autodispose")
    assert result["disposed"] == []
    return {it["team"]: it["reason"] for it in result["kept"]}


def workspace(pm, name):
    return pm.home / "members" / name


def edit_record(pm, **changes):
    """Put the PM's one team in the state that a crash at some step leaves."""
    path = pm.home / "portfolio_teams.json"
    stored = json.loads(path.read_text())
    stored["teams"][0].update(changes)
    path.write_text(json.dumps(stored))
