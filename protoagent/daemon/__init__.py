"""Building instances and running them: one for `serve`, or many in a team host."""
