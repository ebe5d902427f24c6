"""One change across many repos, from a file to its merges."""
