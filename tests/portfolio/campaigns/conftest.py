import re

import pytest

from tests.support.campaigns import CampaignAt


@pytest.fixture(scope="module")
def pm(shared_daemons):
    return shared_daemons.pm(process=True)


@pytest.fixture
def campaign(pm, tmp_path):
    return CampaignAt(pm, tmp_path, re.sub(r"\W", "-", tmp_path.name))
