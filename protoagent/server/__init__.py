"""The aiohttp application: auth, errors and the host's own routes."""
