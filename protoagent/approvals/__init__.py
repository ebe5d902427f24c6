"""Questions for a person, stored until they are answered or expire."""
