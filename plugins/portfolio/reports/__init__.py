"""What the PM tells of the boards: rollups, diffs, the feed and metrics."""
