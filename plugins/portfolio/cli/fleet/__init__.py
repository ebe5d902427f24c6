"""The commands that start, show and stop a fleet and its teams."""
