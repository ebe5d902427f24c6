"""The records of flows and executions, and the rules over them. All of it is pure."""
