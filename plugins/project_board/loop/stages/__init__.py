"""What each step of a feature does. `steps.py` decides which comes next."""
