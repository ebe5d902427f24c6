"""What people, models and other plugins can ask of flows: the tools, the routes and their results."""
