"""The fault harness. docs/faults.md describes it."""
