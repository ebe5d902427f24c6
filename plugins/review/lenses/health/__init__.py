"""The code health lens."""
