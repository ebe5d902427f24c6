slug: portfolio-review
name: Portfolio Review
description: Finds the projects in one repository, runs lenses on those you choose, and reports which are a liability.
timeout_seconds: 691200 # Two questions of three days each, and the children.
callable_flows:
  - {flow: docs-currency-review, max_children: 12, max_usd_per_child: 2.0}
  - {flow: repo-code-health-review, max_children: 12, max_usd_per_child: 3.0}
  - {flow: release-security-audit, max_children: 12, max_usd_per_child: 3.0}
config:
  git_clone_config:
    create_pull_request: true
    report_publication: {enabled: false}
    follow_up_filing: {enabled: false}
