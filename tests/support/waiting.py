import time


def eventually(condition, timeout=30, interval=0.03, explain=None):
    """Poll until `condition` gives something true, and return it. The timeout only bounds a failure."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {timeout} s\n{explain() if explain else ''}"
        time.sleep(interval)
    return value


def stays(condition, seconds=0.8):
    """Check that something does not change while the daemon has every chance to change it."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        assert condition()
        time.sleep(0.05)
