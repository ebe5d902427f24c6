"""What GitHub and Gitea have in common: Gitea models its API on that of GitHub."""
