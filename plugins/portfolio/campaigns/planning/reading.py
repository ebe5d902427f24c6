"""Reading a campaign's file, and checking all that can be checked without a repository."""

import base64
import graphlib
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from protoagent.sdk import BadInput, YamlFile, did_you_mean, listed

from ....delegates.api import coder_config, why_cannot_start
from ....project_board.api import Recipe, SentFile
from ...teams.config import Delegate
from ..file import CampaignFile, StepEntry

MAX_FILES_BYTES = 512 * 1024


@dataclass
class Written:
    """A campaign as its file has it, with the defaults filled in."""

    file: CampaignFile
    source: YamlFile
    folder: Path | None
    steps: list[StepEntry]
    """Each comes after those that it needs."""
    recipes: dict[str, Recipe]

    def error(self, step: StepEntry, key: str, problem: str, *more: int | str) -> BadInput:
        """It names the key's line in the step or, if the step takes that key from there, in the defaults."""
        number, own = next((n, it) for n, it in enumerate(self.file.steps) if it.id == step.id)
        inherited = key not in own.model_fields_set and key in self.file.defaults.model_fields_set
        return self.source.error((*(["defaults"] if inherited else ["steps", number]), key, *more), problem)


def read_campaign(data: bytes, name: str, folder: Path | None, delegates: Mapping[str, Delegate]) -> Written:
    source = YamlFile(data, name)
    file = source.read(CampaignFile)
    defaults = {key: getattr(file.defaults, key) for key in file.defaults.model_fields_set}
    steps = [
        it.model_copy(update={k: v for k, v in defaults.items() if k not in it.model_fields_set}) for it in file.steps
    ]
    written = Written(file, source, folder, steps, {})
    for number, step in enumerate(steps):
        if step.id in (it.id for it in steps[:number]):
            raise source.error(("steps", number, "id"), f"there are two steps called {step.id}")
        _check(written, step)
        written.recipes[step.id] = _recipe(written, step, delegates)
    written.steps = _in_order(written)
    return written


def _check(written: Written, step: StepEntry) -> None:
    ids = [it.id for it in written.steps]
    for key in ("repos", "title"):
        if not getattr(step, key):
            raise written.error(step, key, f"the step {step.id} needs {'a title' if key == 'title' else key}")
    if not (step.run.strip() or step.spec.strip()):
        raise written.error(step, "run", f"the step {step.id} needs a command to run, or a spec for a coder")
    if step.merge == "auto" and step.pull_request.draft:
        raise written.error(step, "pull_request", "a draft cannot merge by itself; set merge to manual", "draft")
    for number, need in enumerate(step.needs):
        if need.step and need.step not in ids:
            hint = did_you_mean(need.step, ids) or f" (the steps are: {listed(ids)})"
            raise written.error(step, "needs", f"there is no step {need.step}{hint}", number)


def _in_order(written: Written) -> list[StepEntry]:
    by_id = {it.id: it for it in written.steps}
    needs = {it.id: [need.step for need in it.needs if need.step] for it in written.steps}
    try:
        return [by_id[it] for it in graphlib.TopologicalSorter(needs).static_order()]
    except graphlib.CycleError as error:
        path = error.args[1][::-1]
        raise written.error(by_id[path[0]], "needs", f"the steps need each other: {' -> '.join(path)}") from None


def _recipe(written: Written, step: StepEntry, delegates: Mapping[str, Delegate]) -> Recipe:
    coder = step.coder.strip()
    if coder and (missing := why_cannot_start(delegates.get(coder) or coder_config(coder))):
        raise written.error(step, "coder", missing)
    return Recipe(
        run=step.run.strip(),
        done_when=step.done_when.strip(),
        gate=step.gate,
        setup=step.setup,
        coder=coder,
        delegate=delegates.get(coder),
        files=_read_files(written, step),
        auto_merge=step.merge == "auto",
        verified_first=bool(step.verify),
        pull_request=step.pull_request,
    )


def _read_files(written: Written, step: StepEntry) -> dict[str, SentFile]:
    files, size, folder = {}, 0, written.folder
    for number, name in enumerate(step.files):
        if folder is None:
            raise written.error(step, "files", "files are read beside the campaign's file, so give that file's path")
        if not (named := Path(os.path.normpath(folder / name))).exists():
            raise written.error(step, "files", f"{name} is not in {folder}", number)
        for path in sorted(filter(Path.is_file, named.rglob("*"))) if named.is_dir() else [named]:
            if not (path.is_relative_to(folder) and path.resolve().is_relative_to(folder) and path.is_file()):
                raise written.error(step, "files", f"{name} must be a file or a folder inside {folder}", number)
            if (size := size + path.stat().st_size) > MAX_FILES_BYTES:
                raise written.error(step, "files", "the files are larger than the limit of 512 KB", number)
            try:
                data = base64.b64encode(path.read_bytes()).decode()
            except OSError as error:
                raise written.error(step, "files", f"{name} cannot be read: {error.strerror}", number) from None
            files[str(path.relative_to(folder))] = SentFile(data=data, executable=bool(path.stat().st_mode & 0o100))
    return files
