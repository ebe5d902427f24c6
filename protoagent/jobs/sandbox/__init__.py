"""The one seam that starts every job, and confines it."""
