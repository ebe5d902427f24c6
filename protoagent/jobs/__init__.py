"""Running other programs, and sharing out how many run at once."""
