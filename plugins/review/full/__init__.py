"""The preset `full-review`: every lens on every project, and follow-ups ranked across the estate."""
