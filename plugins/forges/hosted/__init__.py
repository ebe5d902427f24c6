"""What all forges with pull requests and an API have in common."""
