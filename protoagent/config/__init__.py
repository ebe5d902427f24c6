"""The config cascade, and the host's own keys."""
