"""The beads file: its lines, its workspace, and a writer that can share it with br, editors and git."""
