"""The lens's own knobs."""

from typing import Annotated, Any

from pydantic import AfterValidator, Field

from protoagent.sdk import TextList, Word

from ..options import Options, RepoPaths
from .osv.sources import clean_source

OsvSource = Annotated[Word, AfterValidator(clean_source)]
OSV_HELP = (
    "Advisories: download:URL for a mirror of OSV's zips, a folder or zip of OSV records, off, or the URL of an OSV "
    "API, which is sent package names. Default: PROTOAGENT_OSV, or else OSV's zips are downloaded and matched here."
)


class SecurityOptions(Options):
    osv: OsvSource = Field("", description=OSV_HELP)
    sbom_paths: RepoPaths = Field([], description="The project's SBOMs, in place of finding them by name.")
    waivers: list[dict[str, Any]] = Field([], description="Waivers besides those in the project's own file.")
    denied_licenses: TextList = Field([], description="SPDX ids, or their starts, that nothing shipped may need.")
    hygiene: bool = Field(True, description="Look for secrets and audit workflows.")
    root_workflows: bool = Field(False, description="Audit the repository's workflows for a project in a subfolder.")
