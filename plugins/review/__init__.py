"""Reviews a repository full of projects, and turns approved follow-ups into work."""
