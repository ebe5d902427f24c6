"""One instance: its folder, its lock, its environment, its log, and the client that calls it."""
