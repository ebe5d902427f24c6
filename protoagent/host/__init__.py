"""The parts of a running instance, and how plugins add to them."""
