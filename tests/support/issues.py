"""Teams that take work from the issues of a `HostedRepo`."""

from tests.support.waiting import eventually

LABEL = "good for agent"


def team_on(site, daemons, name="api", api_url=None, **settings):
    config = {"forges": site.settings(api_url)}
    return daemons.team(name, repo=site.checkout, env=site.env, config=config, **settings)


def labelled(site, title, body=""):
    """The number of a new issue that a writer has labelled."""
    site.label(number := site.open_issue(title, body), LABEL)
    return number


def look(team):
    return team.call("board_take_labelled", label=LABEL)


def taken(team, site, number):
    """The issue's feature, once there is one."""

    def features():
        return [it for it in team.features() if it["source_issue"] == site.issue_url(number)]

    return eventually(features, explain=lambda: team.log)[0]
