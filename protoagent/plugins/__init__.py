"""Finding and loading plugins. The plugins themselves live in `protoagent_plugins`."""
