import json
from datetime import datetime


def test_json_logs_are_one_object_a_line_with_secrets_masked(everything):
    everything.ok("POST", "/api/plugins/probe/leak")
    events = [json.loads(line) for line in everything.log.splitlines()]
    assert any("is listening on" in it["message"] and it["level"] == "info" for it in events)
    (leak,) = [it for it in events if it["area"] == "probe"]
    assert datetime.fromisoformat(leak.pop("time")).tzinfo
    assert leak == {
        "level": "error",
        "area": "probe",
        "message": "Two\nlines \x1b[2J [redacted]",
        "exception": "ValueError: [redacted]",
    }
    assert "\x1b" not in everything.log
