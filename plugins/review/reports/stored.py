"""Reading back the files that a review left."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from protoagent.sdk import Model, NotFound, parse_json, validate

from ..estate.snapshot import Pinned, is_url
from ..findings import Finding
from ..result import WHOLE_RESULT, Artifacts, LensRow, Result
from ..stages.questions import Asked
from .review import ProjectFinding

M = TypeVar("M", bound=Model)


class QuotingFinding(Finding):
    snippet: str = ""
    """The lines at its evidence, if its lens quotes them."""


class LensResult(Model):
    findings: list[QuotingFinding] = []
    unchecked: list[str] = []


class _Findings(Model):
    findings: list[ProjectFinding]


class _Questions(Model):
    questions: tuple[Asked, Asked]


@dataclass(frozen=True)
class StoredReview:
    """Each file is read when it is first needed, so use this in a thread."""

    folder: Path

    @cached_property
    def result(self) -> Result:
        """With every row, even if result.json was cut to fit."""
        return self._read(WHOLE_RESULT if (self.folder / WHOLE_RESULT).exists() else "result.json", Result)

    @cached_property
    def findings(self) -> list[ProjectFinding]:
        return self._read(Artifacts().findings, _Findings).findings

    @cached_property
    def follow_up_question(self) -> Asked:
        return self._read(Artifacts().questions, _Questions).questions[1]

    def pinned(self, source: str) -> Pinned:
        """`source` is the folder or URL as the review was given it, which its files do not hold."""
        source = source if is_url(source) else str(Path(source).expanduser().resolve())
        return Pinned(source=source, commit=self.result.git.commit or "", remote=self.result.git.remote)

    def of_lens(self, row: LensRow) -> LensResult:
        ran = row.lens_status == "ran"
        return self._read(row.result_artifact, LensResult) if ran and row.result_artifact else LensResult()

    def _read(self, name: str, shape: type[M]) -> M:
        path = self.folder / name
        try:
            return validate(shape, parse_json(path.read_bytes(), str(path)), f"{path} is damaged")
        except FileNotFoundError:
            raise NotFound(f"This review's {name} is no longer in {self.folder}; start the review again.") from None
