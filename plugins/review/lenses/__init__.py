"""The lenses: deterministic analysers that read one project's files and never run its code."""
