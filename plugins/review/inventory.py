"""Discovery and triage of one commit: the facts that the rest of a review stands on."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import Literal

from protoagent.sdk import Model

from .estate.all_projects import walk_all
from .estate.discovery import Folder, Source, Tree, Walk, walk
from .estate.history import activity_of, read_log
from .estate.layout import FOLDER_MANIFESTS, detector_of, is_sbom, stack_of
from .estate.outside import Outside, outside_of
from .estate.runtimes import Runtime, declares_runtime, lowest_version, read_runtimes, runtime_name
from .estate.snapshot import Snapshot, readable
from .estate.stakes import Facts, Stakes, stakes_of
from .estate.triage import SIGNS, Triage, triage
from .estate.upkeep import Upkeep, ci_files
from .payload import EndOfLife, Payload
from .workspaces import Workspaces, build_files
from .workspaces.ci import helper_files


class DiscoveryRow(Model):
    path: str
    rank: int
    stacks: list[str]
    manifests: list[str]
    runtimes: list[Runtime]
    source: Source
    last_commit_date: date | None
    commits_12m: int | None
    file_count: int
    has_readme: bool
    has_architecture_doc: bool
    has_ci: bool
    has_tests_dir: bool
    has_licence: bool
    sbom_paths: list[str]
    has_sbom: bool
    triage: Triage


class DiscoveredProject(DiscoveryRow):
    found_at: dict[str, str]
    """For each of the five booleans that is true, the path that made it so."""
    nested_projects: int
    """Folders inside it that have a manifest, which the nesting rule hides."""
    pointer: str
    """The file that stands for its build."""
    stakes: Stakes | None = None
    """Only a full review weighs its projects."""


class DiscoveryFacts(Model):
    root: str
    depth_cap: int
    depth_cap_hit: bool
    dirs_truncated_at_cap: list[str]
    detectors_matched: list[str]
    excluded_dirs: list[str]
    include_paths_missing: list[str]
    exclude_paths_missing: list[str] = []
    eol_table: Literal["payload", "built-in"] | None
    eol_dated: date | None = None
    count: int
    outside: Outside = Outside()


class Inventory(DiscoveryFacts):
    as_of: date
    history: Literal["whole", "shallow", "none"]
    root_has_manifest: bool
    submodules: list[str]
    projects: list[DiscoveredProject]


async def take_inventory(snapshot: Snapshot, payload: Payload, as_of: date) -> Inventory:
    reading = asyncio.create_task(read_log(snapshot), name="read the history")
    try:
        entries = await snapshot.entries()
        tree = await asyncio.to_thread(Tree, entries, payload.exclude_paths)
        files = [path for path, entry in entries.items() if entry.is_file]
        texts = await _read(snapshot, build_files(files))
        workspaces = await asyncio.to_thread(Workspaces, files, texts)
        if is_full := payload.preset == "full-review":
            found = walk_all(tree, payload.root_path, payload.max_depth, payload.include_paths, workspaces.members)
            tree.apart = found.projects
        else:
            found = walk(tree, payload.root_path, payload.max_depth, payload.include_paths)
        folders = [tree.folders[path] for path in found.projects]
        ancestors = {it.path: it for folder in folders for it in tree.ancestors(folder)}
        wanted = [path for folder in folders for path in _runtime_files(folder)]
        wanted += [path for ancestor in ancestors.values() for path in ci_files(ancestor)]
        wanted += [*(ci_files(tree.folders[""]) if "" in found.projects else ()), *helper_files(files)]
        # The history is the slowest part, so all that does not need it is worked out meanwhile.
        more, inline_tests, projects = await asyncio.gather(
            _read(snapshot, [it for it in wanted if it not in texts]),
            _with_inline_tests(snapshot, files),
            asyncio.to_thread(lambda: [_describe(tree, found, folder) for folder in folders]),
        )
        texts |= more
        upkeep = Upkeep(tree, texts, workspaces, inline_tests)
        await asyncio.to_thread(_add_contents, projects, folders, upkeep, texts)
        log = await reading
    finally:
        reading.cancel()
    cut = snapshot.shallow_commits()
    activities = await asyncio.to_thread(activity_of, log, found.projects, cut, as_of)
    for project, folder in zip(projects, folders, strict=True):
        activity = activities[folder.path]
        ended = past_end_of_life(project.runtimes, payload.eol_runtimes or (), as_of)
        project.last_commit_date, project.commits_12m = activity.last_commit_date, activity.commits_12m
        project.triage = triage(activity, project.found_at, ended, as_of)
    if is_full:
        facts = {it.path: Facts(_files_of(tree, it), activities[it.path].commits_12m) for it in folders}
        for project, stakes in zip(projects, stakes_of(facts, workspaces).values(), strict=True):
            project.stakes = stakes
    projects.sort(key=lambda it: (-it.triage.score, it.last_commit_date or date.max, it.path))
    for rank, project in enumerate(projects, start=1):
        project.rank = rank
    root = tree.folders["" if payload.root_path == "." else payload.root_path]
    return Inventory(
        root=payload.root_path,
        depth_cap=payload.max_depth,
        depth_cap_hit=bool(found.truncated),
        dirs_truncated_at_cap=found.truncated,
        detectors_matched=sorted({name for folder in folders for name in folder.manifests() if detector_of(name)}),
        excluded_dirs=found.excluded,
        include_paths_missing=found.missing,
        exclude_paths_missing=[it for it in payload.exclude_paths if it != "." and it not in tree.folders],
        eol_table=None if payload.eol_runtimes is None else "payload",
        count=len(projects),
        as_of=as_of,
        history="none" if not snapshot.pinned.has_history else "shallow" if cut else "whole",
        root_has_manifest=bool(root.manifests()),
        submodules=[path for path, entry in entries.items() if entry.mode == "160000"],
        outside=outside_of(tree, root, found.projects, found.truncated),
        projects=projects,
    )


async def _read(snapshot: Snapshot, paths: Sequence[str]) -> dict[str, str]:
    entries = await snapshot.entries()
    blobs = await snapshot.read(entries[path].blob for path in paths)
    return {path: blobs[entries[path].blob] for path in paths if entries[path].blob in blobs}


def _files_of(tree: Tree, folder: Folder) -> list[str]:
    return [it.path_of(name) for it in tree.within(folder) for name in it.files]


async def _with_inline_tests(snapshot: Snapshot, files: list[str]) -> list[str]:
    """Rust keeps its unit tests in the source files, so no path shows them. Git says which files have the marker."""
    if not any(it.endswith(".rs") for it in files):
        return []
    marker = r"^[[:space:]]*#\[([a-z_]+::)*(test|rstest|test_case|wasm_bindgen_test)[](]"
    found = await snapshot.git.attempt("grep", "-lzIE", "-e", marker, snapshot.pinned.commit, "--", "*.rs")
    return [it.partition(":")[2] for it in readable(found.stdout).split("\0") if it]


def _runtime_files(folder: Folder) -> list[str]:
    return [folder.path_of(name) for name in folder.files if declares_runtime(name)]


def _describe(tree: Tree, found: Walk, folder: Folder) -> DiscoveredProject:
    """What the paths alone show. The project is whole once its contents, history and rank have been added."""
    within, names = list(tree.within(folder)), folder.manifests()
    files = [it.path_of(name) for it in within for name in it.files]
    sboms = sorted(path for path in files if is_sbom(path.rpartition("/")[2]) and not tree.is_asked_out(path))
    nested = [it for it in within[1:] if it.manifests() and not it.path.endswith(FOLDER_MANIFESTS)]
    return DiscoveredProject(
        path=folder.path or ".",
        rank=0,
        stacks=sorted({stack for name in names if (stack := stack_of(name))}),
        manifests=[folder.path_of(name) for name in names],
        runtimes=[],
        source=found.projects[folder.path],
        last_commit_date=None,
        commits_12m=None,
        file_count=len(files) + sum(len(it.links) for it in within),
        **dict.fromkeys(SIGNS, False),
        sbom_paths=sboms,
        has_sbom=bool(sboms),
        triage=Triage(score=0, band="low", reasons=[]),
        found_at={},
        nested_projects=sum(it.path not in found.projects for it in nested),
        pointer=next(
            iter([folder.path_of(name) for name in names if name in folder.files] + files), folder.path or "."
        ),
    )


def _add_contents(
    projects: list[DiscoveredProject], folders: list[Folder], upkeep: Upkeep, texts: Mapping[str, str]
) -> None:
    for project, folder in zip(projects, folders, strict=True):
        project.runtimes = [it for path in _runtime_files(folder) for it in read_runtimes(path, texts.get(path))]
        project.found_at = upkeep.signs(folder)
        for sign in project.found_at:
            setattr(project, sign, True)


def past_end_of_life(runtimes: Iterable[Runtime], table: Iterable[EndOfLife], day: date) -> bool:
    """A row matches the declared minimum to the row's own precision: 14 matches 14.17.0, and 3.8 does not match 3.7."""
    ended = [
        (name := runtime_name(row.runtime), lowest_version(name, row.version))
        for row in table
        if row.end_of_life <= day
    ]
    return any(
        name == runtime.name and version and minimum and (*minimum, 0, 0)[: len(version)] == version
        for runtime in runtimes
        for minimum in [lowest_version(runtime.name, runtime.version or "")]
        for name, version in ended
    )
