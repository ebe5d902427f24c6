"""Where executions and their evidence are kept."""
