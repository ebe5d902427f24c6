"""portfolio-report.html: one file that needs no network, with a chart and a sortable register."""

import base64
import hashlib
from collections import Counter
from functools import cache
from pathlib import Path

import jinja2

from ..estate.triage import POINTS
from ..findings import DISCLAIMER
from ..standing import TONES, project_words, standing_of
from . import cover
from .report import NO_RUNNER, lens_summary, report_words
from .review import Review

WORST_FIRST = ("failing", "findings", "healthy", "unknown")
HIGHEST_SCORE = sum(POINTS.values()) - POINTS["stale_180"] - POINTS["stale_90"]

_FOLDER = Path(__file__).with_name("html")


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    return environment.from_string((_FOLDER / "report.html").read_text("utf-8"))


def html_report(review: Review) -> str:
    projects = list(zip(review.survey.inventory.projects, review.found.projects, strict=True))
    result = review.result(NO_RUNNER)
    words = project_words(result)
    columns = [
        {
            health: [it.path for it, row in projects if (it.triage.score, TONES[words[row.path]]) == (score, health)]
            for health in WORST_FIRST
        }
        for score in range(HIGHEST_SCORE + 1)
    ]
    not_reviewed = {it.path: it.reason for it in review.found.coverage.not_reviewed}
    script = (_FOLDER / "sort.js").read_text("utf-8")
    return _template().render(
        review=review,
        cover=cover,
        standing=standing_of(result),
        tones=TONES,
        totals=Counter(words.values()),
        report_words=report_words,
        projects=[(project, words[row.path], lens_summary(row, not_reviewed)) for project, row in projects],
        columns=columns,
        tallest=max(1, *(sum(map(len, column.values())) for column in columns)),
        healths=WORST_FIRST,
        style=(_FOLDER / "report.css").read_text("utf-8"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        disclaimer=DISCLAIMER,
    )
