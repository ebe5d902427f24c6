"""The docs currency lens: what the docs claim, checked against the code."""
