slug: full-review
name: Full Review
description: Runs every lens on every project of one repository, and ranks what to do by what is at stake.
timeout_seconds: 86400 # It runs the lenses itself. Waiting for an answer does not count.
config:
  git_clone_config:
    create_pull_request: true
    report_publication: {enabled: false}
    follow_up_filing: {enabled: false}
