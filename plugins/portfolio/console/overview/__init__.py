"""The first page of a PM."""
