"""Work that waits on other boards: links, the plan, and releasing what is held."""
