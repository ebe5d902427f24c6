"""What a repository holds at one commit: its projects, and the facts about each."""
