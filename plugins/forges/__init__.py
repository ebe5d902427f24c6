"""Offers branches for merging, and sees them merge."""
