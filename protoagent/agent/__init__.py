"""Model turns: the gateway client, the tool-calling loop, and stored conversations."""
