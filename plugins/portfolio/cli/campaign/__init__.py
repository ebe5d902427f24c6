"""`protoagent campaign`."""
