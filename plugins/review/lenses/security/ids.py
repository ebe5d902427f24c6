"""A finding of this lens."""

from protoagent.sdk import mask_credentials, one_line, shorten

from ...findings import Finding, Severity


def prefix(kind: str) -> str:
    return f"security:{kind}:"


def finding(
    kind: str, path: str, line: int, slug: str, severity: Severity, title: str, *, detail: str = "", mend: str = ""
) -> Finding:
    return Finding(
        id=f"{prefix(kind)}{path}:{slug}",
        severity=severity,
        title=shorten(one_line(mask_credentials(title)), 200),
        evidence=f"{path}:{line}",
        detail=shorten(one_line(mask_credentials(detail)), 2000),
        recommendation=mend,
    )


def counted(number: int, noun: str) -> str:
    plural = f"{noun[:-1]}ies" if noun.endswith("y") and not noun.endswith("ey") else f"{noun}s"
    return f"{number:,} {noun if number == 1 else plural}"
