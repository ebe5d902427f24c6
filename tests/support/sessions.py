"""A browser's session, with no browser."""

import httpx


def signed_in(daemon):
    """It keeps no connection open, so it also reaches the daemon's next run."""
    limits = httpx.Limits(max_keepalive_connections=0)
    browser = httpx.Client(base_url=daemon.url, timeout=10, trust_env=False, limits=limits)
    browser.headers["X-Console-Key"] = browser.post("/console/sign-in", json={"token": daemon.token}).json()["key"]
    return browser
