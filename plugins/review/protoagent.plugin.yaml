id: review
version: 0.3.0
description: Reviews a repository full of projects, and turns approved follow-ups into work.
requires: [flows, forges]
commands:
  review: {run: "command.cli:review", help: "Review a repository full of projects, with no daemon."}
