"""What a full review adds to the security lens: vulnerable versions, old runtimes and committed dependencies."""
