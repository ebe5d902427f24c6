"""What the lens keeps of an SBOM, whatever its format."""

from dataclasses import dataclass, field
from functools import cached_property

from ..osv.packages import Package, package_of


@dataclass
class Component:
    name: str
    version: str
    line: int
    purl: str = ""
    refs: set[str] = field(default_factory=set)
    """What the document calls it."""
    has_supplier: bool = False
    has_other_identifier: bool = False
    licences: list[str] = field(default_factory=list)
    is_subject: bool = False
    """The thing that the SBOM describes, and not one of its dependencies."""
    is_shipped: bool = True
    """False when the SBOM says that it is only for development."""

    @cached_property
    def package(self) -> Package | None:
        """None without a well-formed purl."""
        return package_of(self.purl, self.name, self.version)

    @property
    def label(self) -> str:
        return f"{self.name} {self.version}".strip()


@dataclass(frozen=True)
class Target:
    """What a VEX statement is about: a reference or a purl, and perhaps only some of its versions."""

    ref: str
    versions: tuple[str, ...] = ()


@dataclass(frozen=True)
class Statement:
    """One VEX statement."""

    names: frozenset[str]
    """The advisory's id and aliases, in upper case."""
    targets: tuple[Target, ...]
    status: str
    justification: str
    evidence: str
    time: str = ""


@dataclass(frozen=True)
class Problem:
    line: int
    text: str


@dataclass
class Sbom:
    path: str
    format: str
    spec_version: str
    components: list[Component] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    """Breaches of what the format requires. Any of them makes the SBOM invalid."""
    statements: list[Statement] = field(default_factory=list)
    has_author: bool = False
    has_timestamp: bool = False
    has_relationships: bool = False

    @property
    def dependencies(self) -> list[Component]:
        return [it for it in self.components if not it.is_subject]

    def require(self, holds: object, line: int, otherwise: str) -> None:
        if not holds:
            self.problems.append(Problem(line, otherwise))

    def merge_repeats(self) -> None:
        """A repeated component counts once, at its first line, with all that its entries say of it."""
        kept: dict[tuple[str, str], Component] = {}
        for it in sorted(self.components, key=lambda it: it.line):
            first = kept.setdefault((it.package.purl, it.package.ecosystem) if it.package else (it.label, it.purl), it)
            first.refs |= it.refs
            first.has_supplier |= it.has_supplier
            first.has_other_identifier |= it.has_other_identifier
            first.is_subject |= it.is_subject
            first.is_shipped |= it.is_shipped
            first.licences = list(dict.fromkeys(first.licences + it.licences))
        self.components = list(kept.values())
