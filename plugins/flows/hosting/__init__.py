"""The engine inside a daemon, whose steps DBOS keeps through a restart."""
