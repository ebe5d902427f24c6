"""A daemon with the sample flows."""

from pathlib import Path

from tests.support.waiting import eventually

PLUGINS = Path(__file__).parent.parent / "flows" / "plugins"
ENDED = ("SUCCEEDED", "FAILED", "CANCELLED", "EXPIRED")


def flow_daemon(daemons, name="flows", token="", **ceilings):
    config = {"plugins": {"dir": str(PLUGINS), "enabled": ["sample"]}, "flows": ceilings}
    return daemons.start(name, config, token=token)


def trigger(daemon, flow="parent", **payload):
    return daemon.ok("POST", f"/api/v1/flows/{flow}/trigger", {"payload": payload})["execution_id"]


def execution(daemon, execution_id):
    return daemon.ok("GET", f"/api/v1/executions/{execution_id}")


def reaches(daemon, execution_id, *states):
    def arrived():
        now = execution(daemon, execution_id)
        return now if now["state"] in (states or ENDED) else None

    return eventually(arrived, explain=lambda: f"{execution(daemon, execution_id)}\n{daemon.log}")


def question(daemon, execution_id):
    return daemon.ok("GET", f"/api/approvals/{reaches(daemon, execution_id, 'WAITING_FOR_ANSWER')['questions'][-1]}")


def outcomes(result):
    return [child["reason"] or child["state"] for child in result["children"]]
