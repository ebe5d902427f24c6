import os
import sys
from contextlib import ExitStack

import pytest
from hypothesis import HealthCheck, settings

from protoagent.basics import redaction
from tests.support.boxes import unconfined_box
from tests.support.daemons import Daemons
from tests.support.gateway import serve_gateway
from tests.support.servers import serve

# Many container images turn bytecode off, and each process that a test starts would then compile the product again.
sys.dont_write_bytecode = False
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=100, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_xdist_auto_num_workers():
    """Tests spend about half of their time waiting for daemons and timers, so each core takes two workers."""
    return 2 * os.cpu_count()


@pytest.fixture(scope="session", autouse=True)
def _nothing_of_the_users(tmp_path_factory):
    """No test sees the user's instances, tokens, gateway or git identity, or falls back on OSV's public downloads."""
    home = tmp_path_factory.mktemp("user")
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(
                ("PROTOAGENT_", "A2A_", "OPENAI_", "GIT_", "GH_", "GITHUB_", "GITEA_", "GITLAB_", "XDG_", "AGENT_")
            ):
                patch.delenv(name)
        patch.setenv("HOME", str(home))
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("PROTOAGENT_BOX_ROOT", unconfined_box(home / "box"))
        patch.setenv("PROTOAGENT_OSV", "off")
        yield


@pytest.fixture(scope="module", autouse=True)
def _no_secrets_of_other_modules():
    """The process masks every token that any of its daemons has known, and tests' tokens are ordinary words."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(redaction, "_secrets", [])
        patch.setattr(redaction, "_only_masked", set())
        redaction.holds_secret.cache_clear()
        yield


@pytest.fixture
def daemons(tmp_path, request):
    started = Daemons(tmp_path, process=bool(request.node.get_closest_marker("processes")), forked=True)
    yield started
    started.close()


@pytest.fixture(scope="module")
def shared_daemons(tmp_path_factory, request):
    """For a daemon that a whole module uses."""
    started = Daemons(
        tmp_path_factory.mktemp("shared"), process=bool(request.node.get_closest_marker("processes")), forked=True
    )
    yield started
    started.close()


@pytest.fixture
def server():
    """`server(answer)` starts a scripted loopback server for the length of the test."""
    with ExitStack() as stack:
        yield lambda answer: stack.enter_context(serve(answer))


@pytest.fixture
def gateway():
    """A scripted model gateway; `gateway.config` points a daemon at it."""
    with serve_gateway() as started:
        yield started
