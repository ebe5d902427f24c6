"""Hands work to other programs and agents."""
