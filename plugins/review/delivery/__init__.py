"""Publishing a review's report and filing its follow-ups. Nothing else in a review holds credentials."""
