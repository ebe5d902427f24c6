"""The team loop: ready feature, workspace, coder, gate, offer, merge, done."""
