"""The lenses that exist. Each has a preset named after its slug beside this file."""

from ..findings import DOCS, HEALTH, SECURITY
from .docs.options import DocsOptions
from .lens import Lens
from .security.options import SecurityOptions

_ALL: list[Lens] = [
    Lens(DOCS, "Docs currency", "docs.analyser", "docs-currency-report.md", DocsOptions),
    Lens(HEALTH, "Code health", "health.analysis", "code-health-report.md"),
    Lens(SECURITY, "Release security", "security.analyser", "release-security-report.md", SecurityOptions),
]
LENSES = {lens.slug: lens for lens in _ALL}
