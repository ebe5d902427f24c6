"""Matching packages against OSV's advisories."""
