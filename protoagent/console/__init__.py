"""The console: server-rendered pages. Only `routes` is imported before the first request for one."""
