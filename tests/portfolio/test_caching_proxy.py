from tests.support.servers import forward


def test_a_restarted_pm_is_not_given_an_old_board_by_a_cache(daemons, via_proxy):
    team, cache = daemons.team(), {}
    pm = daemons.pm(team)

    def cached(request):
        return cache.setdefault(request.path, forward(request, team.url))

    via_proxy(pm, team).answer = cached
    assert pm.call("portfolio_board_read", board="team")["total"] == 0
    team.ready("Made since")
    assert pm.restart().call("portfolio_board_read", board="team")["total"] == 1
