import itertools

import pytest

from tests.support.repos import make_repo

_numbers = itertools.count()


@pytest.fixture
def repo(tmp_path):
    return make_repo(tmp_path / "repo")


@pytest.fixture(scope="module")
def shared_pm(shared_daemons):
    return shared_daemons.pm()


@pytest.fixture
def pm(shared_pm):
    """A PM that has no spawned team when the test starts."""
    yield shared_pm
    for team in shared_pm.call("portfolio_teams")["teams"]:
        shared_pm.call("portfolio_teardown_team", name=team["team"], force=True)


@pytest.fixture
def name():
    return f"team-{next(_numbers)}"
