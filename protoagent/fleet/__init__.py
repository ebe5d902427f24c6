"""The agents that this daemon knows: remotes that run elsewhere, and local members that it starts."""
