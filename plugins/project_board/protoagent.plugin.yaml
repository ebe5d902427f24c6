id: project_board
version: 0.3.0
description: A team's board, kept in beads, and the loop that builds its ready features.
checks: "doctor:checks"
requires: [delegates, forges]
