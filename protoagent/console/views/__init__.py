"""What the pages that every daemon has are drawn from."""
