"""Carrying a campaign's items through their teams."""
