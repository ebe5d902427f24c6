"""Reading and auditing a project's SBOMs and VEX documents."""
