slug: docs-currency-review
name: Docs Currency Review
description: Checks the commands, entry points, services, dependencies, variables and links in a project's docs.
timeout_seconds: 3600
config:
  lens: docs-currency-review # Whose payload is checked when the flow is triggered.
