"""A team's board, kept in beads, and the loop that builds its ready features."""
