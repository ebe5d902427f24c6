"""Depth from a model, for any lens whose payload sets `use_model`."""
