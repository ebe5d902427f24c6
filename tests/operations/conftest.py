from pathlib import Path

import pytest

from tests.support.daemons import BUNDLED
from tests.support.repos import make_repo


@pytest.fixture(scope="module")
def everything(shared_daemons):
    """One daemon with every bundled plugin, and the probe."""
    config = {
        "plugins": {"dir": str(Path(__file__).parent / "plugins"), "enabled": [*BUNDLED, "probe"]},
        "project_board": {"repo": str(make_repo(shared_daemons.folder / "repo"))},
        "log": {"format": "JSON"},
    }
    return shared_daemons.start("everything", config, token='dummy"to\\ken')
