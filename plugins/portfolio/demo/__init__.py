"""`protoagent demo`."""
