"""The practices around a release: policies, committed secrets and workflows."""
