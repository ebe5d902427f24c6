"""`protoagent doctor`. A plugin adds checks through `checks` in its manifest."""
