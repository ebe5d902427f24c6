"""The PM's side of each team's board: its mirror, and the calls that change it."""
