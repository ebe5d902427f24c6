id: flows
version: 0.3.0
own_process: true  # A process has one DBOS.
description: Runs flows that survive restarts, with children, ceilings and questions for a person.
checks: "doctor:checks"
commands:
  flows: {run: "cli:flows", help: "List, clone and run flows, and follow or cancel their executions."}
  worker: {run: "workers.worker_cli:worker", help: "Run the children of a daemon that keeps its flows in Postgres."}
