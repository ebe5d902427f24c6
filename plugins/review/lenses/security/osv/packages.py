"""From a purl to the names that OSV uses."""

import re
from dataclasses import dataclass
from urllib.parse import quote

from packageurl import PackageURL

ECOSYSTEMS = {
    "cargo": "crates.io",
    "composer": "Packagist",
    "cran": "CRAN",
    "gem": "RubyGems",
    "golang": "Go",
    "hackage": "Hackage",
    "hex": "Hex",
    "maven": "Maven",
    "npm": "npm",
    "nuget": "NuGet",
    "pub": "Pub",
    "pypi": "PyPI",
    "swift": "SwiftURL",
}
SYSTEM_TYPES = ("alpm", "apk", "deb", "rpm")

_BY_SOURCE_PACKAGE = ("Alpine:", "Debian:", "Ubuntu:")
_DEBIAN_RELEASES = {"stretch": "9", "buster": "10", "bullseye": "11", "bookworm": "12", "trixie": "13"}


@dataclass(frozen=True)
class Package:
    type: str
    ecosystem: str
    """OSV's name for it; empty when OSV has none."""
    name: str
    version: str
    purl: str
    """Without qualifiers. A Go subpath is part of the name, and any other is dropped."""
    may_be_binary: bool = False
    """OSV names a distribution's source packages, and the purl does not say which this one was built from."""

    @property
    def key(self) -> str:
        return name_key(self.ecosystem, self.name)

    @property
    def why_unmatchable(self) -> str:
        if not self.ecosystem:
            release = " that names no release known to OSV" if self.type in SYSTEM_TYPES else ""
            return f"a pkg:{self.type} purl{release}"
        return "" if re.fullmatch(r"v?\d[\w.+~:!-]*", self.version) else "no exact version"


def name_key(ecosystem: str, name: str) -> str:
    """The same for every spelling of one package's name."""
    if ecosystem in ("PyPI", "crates.io"):
        return re.sub(r"[-_.]+", "-", name).lower()
    return name if ecosystem in ("npm", "Maven", "RubyGems") else name.lower()


def package_of(purl: str, name: str = "", version: str = "") -> Package | None:
    """`name` and `version` are the component's own, for what its purl leaves out."""
    try:
        parsed = PackageURL.from_string(re.sub("(?i)^pkg:", "pkg:", purl))
    except ValueError:
        return None
    last = name.rpartition("/")[2]
    # The library lowers npm names, but JSONStream and jsonstream are different packages.
    own = last if parsed.type == "npm" and last.lower() == parsed.name else parsed.name
    version = parsed.version or version
    version = version.removeprefix("go") if parsed.type == "golang" else version
    path = f"{parsed.namespace}/{own}" if parsed.namespace else own
    if parsed.type == "golang":
        path = f"{path}/{parsed.subpath}" if parsed.subpath else path  # As OSV reads it: chi#v5 is the module chi/v5.
        path = name if name.lower() == path.lower() else path  # Purls often lower a module's path, and OSV does not.
    bare = f"pkg:{parsed.type}/{quote(path)}" + (f"@{quote(version, safe='')}" if version else "")
    if parsed.type in SYSTEM_TYPES:
        qualifiers = parsed.qualifiers if isinstance(parsed.qualifiers, dict) else {}
        source, _, source_version = qualifiers.get("upstream", own).partition("@")
        epoch = f"{qualifiers['epoch']}:" if "epoch" in qualifiers and ":" not in version else ""
        release = _release((parsed.namespace or "").lower(), qualifiers.get("distro", "").lower())
        names_source = "upstream" in qualifiers or qualifiers.get("arch") in ("source", "src")
        may_be_binary = release.startswith(_BY_SOURCE_PACKAGE) and not names_source
        return Package(parsed.type, release, source, source_version or epoch + version, bare, may_be_binary)
    osv_name = path.replace("/", ":") if parsed.type == "maven" else path
    return Package(parsed.type, ECOSYSTEMS.get(parsed.type, ""), osv_name, version, bare)


def _release(vendor: str, distro: str) -> str:
    """A system package is fixed at another version in each release, so without one it cannot be judged."""
    major, minor = [*re.findall(r"\d+", distro), "", ""][:2]
    if vendor == "debian" and (major := major or _DEBIAN_RELEASES.get(distro.rpartition("-")[2], "")):
        return f"Debian:{major}"
    if vendor == "alpine" and minor:
        return f"Alpine:v{major}.{minor}"
    if vendor == "ubuntu" and minor:
        return f"Ubuntu:{major}.{minor}" + (":LTS" if minor == "04" and major[-1] in "02468" else "")
    return vendor.title() if vendor in ("wolfi", "chainguard") else ""
