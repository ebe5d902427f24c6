"""GitHub and Gitea. Nothing here is imported until one of them is chosen."""
