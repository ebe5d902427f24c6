"""A review at the terminal, with no daemon."""
