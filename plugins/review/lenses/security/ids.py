"""A finding of this lens."""

from ...findings import Finding, Severity


def prefix(kind: str) -> str:
    return f"security:{kind}:"


def finding(
    kind: str, path: str, line: int, slug: str, severity: Severity, title: str, *, detail: str = "", mend: str = ""
) -> Finding:
    return Finding(
        id=f"{prefix(kind)}{path}:{slug}",
        severity=severity,
        title=title,
        evidence=f"{path}:{line}",
        detail=detail,
        recommendation=mend,
    )
