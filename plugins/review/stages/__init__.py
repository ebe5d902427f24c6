"""The stages of a review after its inventory: questions, children, health, follow-ups and drift."""
