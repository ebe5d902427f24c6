"""The `acp` delegate: a coding agent that speaks the Agent Client Protocol."""
