"""What each kind of sandbox adds to a job that does nothing: `python -m benchmarks.sandbox`."""

import json
import os
import socket

from benchmarks.support import medians, note, report, run, timed

ROUNDS, MOST_S = 30, 0.1


def measure(daemons):
    """The jobs have this machine's own PATH, home and mirrors, which the sandbox has to work through."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        kinds = {
            "off": {"kind": "off"},
            "bubblewrap": {"kind": "bubblewrap"},
            "bubblewrap, with a port": {"kind": "bubblewrap", "ports": [port]},
            "landlock": {"kind": "landlock"},
            "landlock, in a team host": {"kind": "landlock"},
            "wrapper (env)": {"kind": "wrapper", "wrapper": ["env"]},
        }
        jobs = {}
        for number, (name, sandbox) in enumerate(kinds.items()):
            delegates = [{"name": "job", "type": "command", "command": "true"}]
            config = {"plugins": {"enabled": ["delegates"]}, "delegates": delegates, "sandbox": sandbox}
            daemon = daemons.start(f"daemon{number}", config, token="the-token")
            if "team host" in name:  # There, the sandbox also closes the port that this file names.
                (daemon.home / "team-host").mkdir()
                (daemon.home / "team-host/host.json").write_text(json.dumps({"port": port, "pid": os.getpid()}))
            tried = daemon.request("POST", "/api/tools/delegate_to", json={"target": "job", "query": "x"})
            if tried.is_success:
                jobs[name] = timed(daemon.call, "delegate_to", target="job", query="x")
            else:
                note(name, f"not measured: {tried.json()['detail']}")
        plain, *confined = medians(ROUNDS, *jobs.values())
    for name, seconds in zip(list(jobs)[1:], confined, strict=True):
        added = seconds - plain
        figure = f"{seconds * 1000:.0f} ms - {plain * 1000:.0f} ms = {added * 1000:.0f} ms (at most {MOST_S * 1000:g})"
        yield report(name, figure, added <= MOST_S)


if __name__ == "__main__":
    run(measure)
