"""The promises, each a function from a run's evidence to the ways in which it was broken."""

import json
from collections import Counter
from datetime import datetime


def violations(pieces, record, evidence):
    checks = (created_once, merged_once, started_in_order, nothing_lost, in_the_feed_once, nothing_left, no_crash)
    return {check.__name__: found for check in checks if (found := list(check(pieces, record, evidence)))}


def created_once(pieces, record, evidence):
    made = Counter((board, row["title"]) for board, repo in evidence.repos.items() for row in repo.rows)
    for board, title in dict.fromkeys([*((it.board, it.title) for it in pieces), *made]):
        if made[board, title] != 1:
            yield f"{title} was created {made[board, title]} times on {board}"


def merged_once(pieces, record, evidence):
    for piece in pieces:
        for row in _rows(evidence, piece):
            merges = _merges(evidence.repos[piece.board], row)
            if len(merges) != 1:
                yield f"{piece.title} ({row['id']}) was merged {len(merges)} times on {piece.board}"
            elif row["status"] != "closed" or merges[0] not in row.get("close_reason", ""):
                yield f"{piece.title} ({row['id']}) is not closed with its merge commit on {piece.board}"


def started_in_order(pieces, record, evidence):
    for piece in pieces:
        for row in _rows(evidence, piece):
            runs = evidence.repos[piece.board].starts.get(row["id"])
            if runs == []:
                yield f"{piece.title} merged with no record of its start"
            for blocker in piece.blockers:
                closed = [_time(it["closed_at"]) for it in _rows(evidence, blocker) if "closed_at" in it]
                if not closed or _time(row["created_at"]) < min(closed):
                    yield f"{piece.title} was created before {blocker.title} was closed"
                if not all(_had_merged(evidence, blocker, tips) for tips in runs or []):
                    yield f"{piece.title} started before {blocker.title} merged"


def nothing_lost(pieces, record, evidence):
    lines = {(board, row["id"]): json.dumps(row) for board, repo in evidence.repos.items() for row in repo.rows}
    for write in record.acknowledged:
        if f'"{write.text}"' not in lines.get((write.board, write.feature), ""):
            yield f'{write.feature} on {write.board} has lost "{write.text}"'
    for board, message in record.commits:
        if message not in (commit.message for commit in evidence.repos[board].mainline):
            yield f'{board} has lost the commit "{message}"'


def in_the_feed_once(pieces, record, evidence):
    told = Counter(evidence.feed)
    merged = {(board, row["id"]) for board, repo in evidence.repos.items() for row in repo.rows if _merges(repo, row)}
    for board, feature in sorted(merged | told.keys()):
        if told[board, feature] != ((board, feature) in merged):
            yield f"the feed has {told[board, feature]} merges of {feature} on {board}"


def nothing_left(pieces, record, evidence):
    yield from (f"process {it}" for it in evidence.processes)
    yield from (f"{board}: {it}" for board, repo in evidence.repos.items() for it in repo.leftovers)


def no_crash(pieces, record, evidence):
    yield from (f"{name} logged a traceback" for name in evidence.tracebacks)
    yield from (f"500 from {it}" for it in record.server_errors)


def _rows(evidence, piece):
    return [row for row in evidence.repos[piece.board].rows if row["title"] == piece.title]


def _merges(repo, row):
    return [it.id for it in repo.mainline if f"built/{row['id']}" in it.files or f"Feature: {row['id']}" in it.message]


def _had_merged(evidence, piece, tips):
    repo, tip = evidence.repos[piece.board], tips[list(evidence.repos).index(piece.board)]
    history = [commit.id for commit in repo.mainline]
    by_then = history[: history.index(tip) + 1] if tip in history else []
    return any(merge in by_then for row in _rows(evidence, piece) for merge in _merges(repo, row))


def _time(text):
    return datetime.fromisoformat(text)
