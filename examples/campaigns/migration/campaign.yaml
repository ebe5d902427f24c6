# A codemod does the common case. An agent is called only in the repositories where that is not enough.
name: aware-datetimes
budget: {usd: 20, runs: 30}
steps:
  - id: migrate
    repos: [repos/billing, repos/search, repos/website]
    title: Replace datetime.utcnow
    run: sh "$PROTOAGENT_FILES/codemod.sh"
    files: [codemod.sh]
    done_when: "! git grep -q utcnow -- '*.py'"
    coder: claude
    spec: |
      datetime.utcnow is deprecated. Use datetime.now(UTC) in its place, also where it is passed as a function.
      A codemod has rewritten the plain calls.
    gate: python3 -B -m unittest
    max_open: 10
    pull_request: {labels: [migration]}
