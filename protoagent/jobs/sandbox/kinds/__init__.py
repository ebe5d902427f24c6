"""The ways of confining a job that has been prepared."""
