"""Reading a daemon's feed, and waiting for its jobs."""

from tests.support.waiting import eventually


def events(daemon, *kinds):
    return daemon.ok("GET", "/api/activity", params={"limit": 10_000, "kinds": ",".join(kinds)})["events"]


def features_in_feed(daemon, *kinds):
    return [(it["kind"], it["board"], it["data"]["id"]) for it in events(daemon, *kinds) if "id" in it["data"]]


def job_row(daemon, job_id):
    return next((it for it in daemon.call("list_schedules")["jobs"] if it["id"] == job_id), None)


def more_fires(daemon, job_id, count=2):
    """Of two fires that end, the second began after this call."""
    wanted = job_row(daemon, job_id)["fires"] + count
    eventually(lambda: job_row(daemon, job_id)["fires"] >= wanted, explain=lambda: daemon.log)
