"""From a campaign's file to its items."""
