"""The flows in the console."""
