"""The docs lens's payload."""

from pydantic import Field

from ..options import Options, RepoPaths


class DocsOptions(Options):
    docs_paths: RepoPaths = Field([], description="The files and folders to read, in place of the usual ones.")
