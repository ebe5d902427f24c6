import time


def eventually(condition, timeout=30, interval=None, explain=None):
    """Poll until `condition` gives something true, and return it. The timeout only bounds a failure.

    With no `interval`, a long wait polls less often, so that it does not take the processor from what it waits for.
    """
    started = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - started
        assert waited < timeout, f"still false after {timeout} s\n{explain() if explain else ''}"
        time.sleep(interval or min(0.02 + waited / 10, 0.25))
    return value


def stays(condition, seconds=0.8):
    """Check that something does not change while the daemon has every chance to change it."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        assert condition()
        time.sleep(0.05)
