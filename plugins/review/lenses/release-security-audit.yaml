slug: release-security-audit
name: Release Security Audit
description: Verifies a project's SBOM, matches it against OSV advisories, and checks for secrets and weak workflows.
timeout_seconds: 3600
config:
  lens: release-security-audit
