import re

import pytest

from tests.support.campaigns import CampaignAt, make_remote


@pytest.fixture(scope="module")
def pm(shared_daemons):
    return shared_daemons.pm(process=True)


@pytest.fixture
def remotes(tmp_path):
    return lambda *names: [make_remote(tmp_path, it) for it in names]


@pytest.fixture
def campaign(pm, tmp_path):
    return CampaignAt(pm, tmp_path, re.sub(r"\W", "-", tmp_path.name))
