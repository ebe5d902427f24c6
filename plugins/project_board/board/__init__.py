"""The board: its beads file, its lanes, and the changes that can be made to it."""
