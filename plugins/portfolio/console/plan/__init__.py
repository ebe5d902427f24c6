"""The plan and the pages of held work."""
