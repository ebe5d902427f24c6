"""The host's own HTTP routes."""
