"""The activity feed: what happened, in order, for people, scripts and a webhook."""
