"""The team loop: ready feature, worktree, coder, gate, offer, merge, done."""
