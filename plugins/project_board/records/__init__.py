"""What the loop keeps about each feature: its stage, runs, spend, timeline and log. None of it is on the board."""
