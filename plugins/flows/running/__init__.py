"""The engine, and what a flow's code is given. `once` runs a flow with no daemon."""
