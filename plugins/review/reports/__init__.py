"""The files and pages that a review writes."""
