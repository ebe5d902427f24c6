"""What a lens is, and what its analyser hands back."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..findings import Assessment, Check, Finding
from .options import Options


@dataclass(frozen=True)
class Lens:
    slug: str
    title: str
    module: str
    """Relative to this package. Its `analyse(project, options) -> Analysis` is imported only in the worker."""
    report: str
    """The file name of its report."""
    options: type[Options] = Options

    @property
    def preset(self) -> Path:
        return Path(__file__).with_name(f"{self.slug}.yaml")


@dataclass
class Analysis:
    findings: list[Finding]
    """The most worth doing first. A subclass's extra fields are kept."""
    fails: bool
    """The lens's own rule for the verdict `fail`."""
    unchecked: list[str] = field(default_factory=list)
    """A sentence each. Any at all rules out the verdict `pass`."""
    checked_nothing: str = ""
    """A clause that says why the project gave the lens nothing to check."""
    keys: dict[str, Any] = field(default_factory=dict)
    """The envelope's keys that are the lens's own. They may hold models, and they replace common ones."""
    checks: list[Check] = field(default_factory=list)
    assessments: list[Assessment] = field(default_factory=list)
    tool_versions: dict[str, str] = field(default_factory=dict)
    summary: str = ""
    """Markdown for the report, above the findings."""
    details: str = ""
    """Markdown for the report, below them."""
    artifacts: dict[str, Any] = field(default_factory=dict)
    """By file name: Markdown for a name in `.md`, which gets the disclaimer, and else a value to write as JSON."""
    not_rechecked: tuple[str, ...] = ()
    """Prefixes of the ids of findings that this run could not have made. An earlier one breaks the freeze floor."""
    set_aside: dict[str, str] = field(default_factory=dict)
    """By id, the findings that still hold and are left out, with the reason that drift gives for each."""
