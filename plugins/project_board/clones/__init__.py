"""The team's own clone of its repository, and the checkouts that jobs run in."""
