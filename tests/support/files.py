"""Searching the folders of a daemon that is running, and so may delete a file or a folder at any moment."""

import os
from contextlib import suppress
from pathlib import Path


def files_under(*folders):
    found = (Path(top, name) for folder in folders for top, _, names in os.walk(folder) for name in names)
    return [it for it in found if it.is_file()]


def files_holding(text, *folders):
    files, holding = files_under(*folders), []
    assert files, f"There is nothing to search in {folders}."
    for file in files:
        with suppress(FileNotFoundError):
            if text.encode() in file.read_bytes():
                holding.append(file)
    return holding
