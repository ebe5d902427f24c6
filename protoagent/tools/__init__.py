"""What an agent can be asked to do: tools, and A2A skills."""
