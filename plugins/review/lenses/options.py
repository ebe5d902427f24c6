"""The payload that every lens takes. A lens with knobs of its own subclasses it."""

import posixpath
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from protoagent.sdk import ANY_CASE, Arguments, BadInput, Model, TextList, Word

from ..estate.snapshot import is_url
from ..findings import Depth, Finding

FILE_BUDGETS: dict[Depth, int] = {"quick": 60, "standard": 150, "deep": 400}


def clean_path(path: str) -> str:
    """A repository-relative path however it was typed. The repository itself is `.`."""
    cleaned = posixpath.normpath(path.replace("\\", "/").strip("/") or ".")
    if cleaned.partition("/")[0] == "..":
        raise ValueError("must stay inside the repository")
    return cleaned


def _day(given: Any) -> Any:
    """Any spelling that can mean only one day. 03/02/2026 is not one."""
    if not isinstance(given, str):
        return given
    text = given.strip()
    if text[4:5] == "-" and text[:4].isdigit():
        return text[:10] if text[10:11] in ("T", " ") else text
    for spelling in ("%Y/%m/%d", "%Y.%m.%d", "%d %B %Y", "%d %b %Y", "%B %d, %Y", "%b %d, %Y", "%d-%b-%Y"):
        with suppress(ValueError):
            return datetime.strptime(f"{text} Z", f"{spelling} %z").date()
    return text


Day = Annotated[date, BeforeValidator(_day)]
RepoPath = Annotated[Word, AfterValidator(clean_path)]
RepoPaths = Annotated[TextList, AfterValidator(lambda paths: list(dict.fromkeys(map(clean_path, paths))))]


class _Reviewed(Model):
    commit: str | None = None


class Previous(Model):
    """What drift needs of a lens's earlier envelope."""

    schema_id: str = Field(alias="schema")
    run_at: str | None = None
    git: _Reviewed | None = None
    project_path: str | None = None
    findings: list[Finding]


class Repository(Arguments):
    target_repo_path: Word = Field("", description="The repository's folder.")
    repository_url: Word = Field("", description="Or its URL, to clone.")


class Options(Repository):
    commit: Word = Field("", description="The commit to review. Default: the tip.")
    project_path: RepoPath = Field(".", description="The project's folder in the repository.")
    depth: Annotated[Depth, ANY_CASE] = Field("standard", description="Opens up to 60, 150 or 400 files.")
    as_of: Day | None = Field(None, description="The day of the review. Default: now.")
    max_files_opened: int | None = Field(None, ge=0, description="In place of the depth's file budget.")
    max_file_kb: int = Field(200, ge=1, le=2048, description="How much of a file is read.")
    focus_paths: RepoPaths = Field([], description="Files and folders to open first.")
    exclude_paths: RepoPaths = Field([], description="Files and folders that are not judged.")
    other_folders: list[str] = Field([], description="Folders in it, from the repository, that are reviewed apart.")
    previous_result: Previous | None = Field(None, description="This lens's earlier result, to report drift.")
    use_model: bool = Field(False, description="Also have the configured model read the project. It is sent its files.")
    max_cost_usd: float = Field(3.0, ge=0, description="The model stops once it has spent this, or a parent's ceiling.")

    @property
    def file_budget(self) -> int:
        return FILE_BUDGETS[self.depth] if self.max_files_opened is None else self.max_files_opened


def naming(source: str) -> dict[str, str]:
    """The knob that names this folder or URL as the repository."""
    is_folder = not is_url(source)
    return {"target_repo_path": str(Path(source).expanduser().absolute())} if is_folder else {"repository_url": source}


def named_in(payload: dict[str, Any]) -> Repository:
    return Repository.model_validate({name: payload.get(name) for name in Repository.model_fields})


def repository_of(options: Repository, config: dict[str, Any]) -> tuple[str, str]:
    """The one repository to review, and its branch if the flow names one."""
    if options.target_repo_path and options.repository_url:
        raise BadInput("A review reads one repository; give target_repo_path or repository_url, not both.")
    if source := options.target_repo_path or options.repository_url:
        return source, ""
    clone = config.get("git_clone_config")
    listed = clone.get("repositories") if isinstance(clone, dict) else None
    if not (isinstance(listed, list) and listed and isinstance(listed[0], dict) and listed[0].get("url")):
        raise BadInput("Say which repository to review, with target_repo_path or repository_url.")
    return str(listed[0]["url"]), str(listed[0].get("branch") or "")
