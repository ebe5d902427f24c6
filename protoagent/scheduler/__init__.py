"""Stored jobs that run a tool, open a model turn, or both, at set times."""
