slug: repo-code-health-review
name: Code Health Review
description: Finds faults, hotspots of complexity and copying, dead code, weak tests, and work that rests on one author.
timeout_seconds: 3600
config:
  lens: repo-code-health-review # Whose payload is checked when the flow is triggered.
