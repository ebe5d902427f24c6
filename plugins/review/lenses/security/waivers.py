"""A waiver is a person's signed acceptance of an advisory or another finding."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from posixpath import basename, dirname
from typing import Annotated, Any

from protoagent.sdk import FILLED, BadInput, Model, Text, Word, one_line, parse_json, parse_yaml, validate

from ..options import Day
from ..project import Project
from .osv.packages import Package, name_key

FILE_NAMES = tuple(f"{stem}.{it}" for stem in ("security-waivers", "waivers") for it in ("yaml", "yml", "json"))


class Waiver(Model):
    id: Annotated[Word, FILLED]
    """An advisory's id or alias, or a finding's id."""
    reason: Annotated[Text, FILLED]
    author: Annotated[Word, FILLED]
    date: Day
    expires: Day | None = None
    package: Word | None = None


@dataclass
class Waivers:
    today: date
    valid: list[Waiver] = field(default_factory=list)
    invalid: list[str] = field(default_factory=list)
    applied: list[Waiver] = field(default_factory=list)

    def add(self, entries: Any, where: str) -> None:
        entries = entries.get("waivers", [entries]) if isinstance(entries, dict) else entries
        for number, entry in enumerate(entries if isinstance(entries, list) else [entries] * bool(entries), start=1):
            try:
                waiver = validate(Waiver, entry, f"Waiver {number} in {where}")
            except BadInput as error:
                self.invalid.append(error.detail)
                continue
            if waiver.expires and waiver.expires < self.today:
                self.invalid.append(f"The waiver of {one_line(waiver.id)} in {where} expired on {waiver.expires}.")
            else:
                self.valid.append(waiver)

    def waive(self, names: Iterable[str], package: Package | None = None) -> bool:
        wanted = {it.upper() for it in names}
        found = [it for it in self.valid if it.id.upper() in wanted and _is_for(it, package)]
        self.applied += [it for it in found if it not in self.applied]
        return bool(found)

    @property
    def unmatched(self) -> list[str]:
        return [it.id for it in self.valid if it not in self.applied]


def _is_for(waiver: Waiver, package: Package | None) -> bool:
    return not waiver.package or (package is not None and name_key(package.ecosystem, waiver.package) == package.key)


def waivers_of(project: Project, given: list[dict[str, Any]], folder: str | None = None) -> Waivers:
    """Those given, and those in the file at the top of `folder`, which by default is the project's."""
    folder = project.folder if folder is None else folder
    waivers = Waivers(project.now.date())
    waivers.add(given, "the payload")
    for path, data in project.read_bytes(
        it for it in project.files if dirname(it) == folder and basename(it).lower() in FILE_NAMES
    ).items():
        try:
            waivers.add((parse_json if path.lower().endswith(".json") else parse_yaml)(data, path), path)
        except BadInput as error:
            waivers.invalid.append(error.detail)
    return waivers
