from types import SimpleNamespace


def start_fleet(daemons, token="", **settings):
    """A PM and two teams with no coder, so that nothing moves unless the test moves it."""
    teams = [daemons.team(name, token=token and f"{token}-{name}", start=False) for name in ("team-api", "team-web")]
    api, web = [team.wait() for team in [team.launch() for team in teams]]
    return SimpleNamespace(pm=daemons.pm(api, web, token=token, **settings), api=api, web=web)


def hold(pm, label, blocker, board="team-web", on="team-api", **fields):
    work = {"title": f"Work {label}", "spec": f"Spec of {label}"} | fields
    return pm.call("portfolio_link", from_board=board, from_feature=label, to_board=on, to_feature=blocker, **work)[
        "link"
    ]


def titles(team):
    return sorted(feature["title"] for feature in team.features())
