id: forges
version: 0.3.0
description: Offers and issues on GitHub, GitLab or Gitea, on a plain remote, or with no forge at all.
checks: "doctor:checks"
