"""The release security lens. It verifies SBOMs and never writes one."""
