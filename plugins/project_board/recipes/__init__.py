"""Features that bring their own commands, as a campaign's do."""
