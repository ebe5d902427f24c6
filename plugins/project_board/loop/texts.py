"""What the loop writes for others: the coder's brief, commit messages and an offer's description."""

import io
import os

from protoagent.sdk import Git, fenced, one_line, shorten

from ..board.beads.rows import Row
from ..board.feature import Feature
from ..records.work import Feedback, Work

INSTRUCTION_FILES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md")
MAX_INSTRUCTIONS = 20_000
MAX_FEEDBACK = 8_000


async def repo_instructions(git: Git, base: str) -> dict[str, str]:
    """The repo's notes for coding agents, as committed on the base. A copy of one is left out."""
    asked = "".join(f"{base}:{name}\n" for name in INSTRUCTION_FILES)
    answers = io.BytesIO(os.fsencode(await git.run("cat-file", "--batch", "--follow-symlinks", stdin=asked)))
    found: dict[str, str] = {}
    for name in INSTRUCTION_FILES:
        *kind, size = answers.readline().split()
        content = answers.read(int(size) + 1) if size.isdigit() else b""
        if kind[-1] == b"blob":
            found.setdefault(shorten(content.decode("utf-8-sig", errors="replace").strip(), MAX_INSTRUCTIONS), name)
    return {name: text for text, name in found.items() if text}


def brief(row: Row, feature: Feature, work: Work, gate: str, instructions: dict[str, str], conflicts: list[str]) -> str:
    comments = (str(comment.get("text") or "") for comment in row.record().get("comments") or [])
    findings = [text.removeprefix("findings: ") for text in comments if text.startswith("findings: ")]
    sections = {
        "Spec": feature.spec,
        "Acceptance criteria": feature.acceptance_criteria,
        "Design": feature.design,
        "Files to modify": "\n".join(feature.files_to_modify),
        **{f"The repository's instructions ({name})": text for name, text in instructions.items()},
        "Findings from the last review": findings[-1] if findings else "",
        "What to fix now": _last_failure(work),
        "Conflicts": conflicts
        and "The base branch is being merged in. Resolve the conflicts in these files, and remove every marker. "
        "To keep one as it is, `git add` it:\n"
        + "\n".join(conflicts),
        "How to work": f"You are in a git checkout on the branch {work.branch}, which may hold earlier work on this "
        "feature. Edit the files here; what you leave is committed for you. "
        "Do not push, switch branches or edit .beads."
        + (f" This command must pass afterwards:\n\n{fenced(gate)}" if gate else ""),
    }
    body = "".join(f"\n## {heading}\n\n{text}\n" for heading, text in sections.items() if text)
    return f"# {one_line(feature.title)}\n{body}"


def subject(title: str) -> str:
    return shorten(f"feat: {one_line(title)}", 200)


def commit_message(feature_id: str, title: str) -> str:
    return f"{subject(title)}\n\nFeature: {one_line(feature_id)}\n"


def offer_body(feature: Feature, gate: str) -> str:
    """Board text goes in code blocks, where it cannot mention people, close issues or embed anything."""
    sections = {
        "Feature": feature.id,
        "Spec": shorten(feature.spec, 30_000),
        "Acceptance criteria": shorten(feature.acceptance_criteria, 10_000),
    }
    checked = "The team's gate passed on this commit before it was offered." if gate else "The team has no gate."
    return "".join(f"### {heading}\n\n{fenced(text)}\n\n" for heading, text in sections.items() if text) + checked


def _last_failure(work: Work) -> str:
    if work.feedback is None:
        return ""
    detail = work.feedback.detail.strip()[-MAX_FEEDBACK:]
    return work.feedback.summary + (f"\n\n{fenced(detail)}" if detail else "")


def with_last_words(feedback: Feedback) -> str:
    last = one_line(" / ".join(line.strip("=-_ ") for line in feedback.detail.strip().splitlines()[-3:]))
    return f"{feedback.summary} It said: {shorten(last, 300)}".rstrip(".") + "." if last else feedback.summary
