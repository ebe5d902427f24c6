"""How a board, a diff and a log are arranged for the console."""

from datetime import UTC, datetime

from protoagent_plugins.project_board.api import Brief, Diff, DiffReader, columns, file_diffs, output_in
from protoagent_plugins.project_board.records.logs import PAGE_BYTES
from tests.support.repos import commit, git, make_repo


def brief(name, lane, day, **more):
    return Brief(name, name, lane, at=datetime(2026, 1, day, tzinfo=UTC), **more)


def order(lane, *features):
    [column] = columns(features, {"lane": lane})
    return [it.id for it in column.cards]


def test_ready_work_is_in_the_order_in_which_it_is_built():
    assert order(
        "ready",
        brief("a-cycle", "ready", 1, priority=0, open_depends_on=("a-cycle",)),
        brief("b-after-both", "ready", 1, priority=0, open_depends_on=("g-urgent", "c-waits")),
        brief("c-waits", "ready", 1, priority=1, open_depends_on=("offered",)),
        brief("d-deferred", "ready", 1, priority=0, reason="It is deferred."),
        brief("e-newer", "ready", 3),
        brief("f-older", "ready", 2),
        brief("g-urgent", "ready", 4, priority=1),
        brief("offered", "in_review", 1),
    ) == ["g-urgent", "f-older", "e-newer", "d-deferred", "c-waits", "b-after-both", "a-cycle"]


def test_finished_work_has_the_latest_first():
    features = brief("a", "done", 1, priority=0), brief("b", "done", 3), brief("c", "done", 2), Brief("0", "", "done")
    assert order("done", *features) == ["b", "c", "a", "0"]


def test_each_file_of_a_diff_has_its_real_name_and_says_what_its_lines_do_not(tmp_path):
    repo = make_repo(tmp_path / "repo")
    numbers = "".join(f"{n}\n" for n in range(1, 21))
    commit(repo, {"x b/y": numbers, "old": "to be moved\n", "gone": "1\n", "run": "true\n"})
    (repo / "gone").unlink()
    (repo / "old").rename(repo / "né")
    (repo / "run").chmod(0o755)
    (repo / "image").write_bytes(b"\0\1")
    git(repo, "add", "--all")
    commit(repo, {"x b/y": numbers.replace("\n10\n", "\ndiff --git a/z b/z\n"), 'é"q': "-- a\n"})
    files = {it.path: it for it in file_diffs(git(repo, "diff", "--find-renames", "HEAD^", "HEAD"))}
    assert {path: (it.notes, it.added, it.removed) for path, it in files.items()} == {
        "gone": (["deleted"], 0, 1),
        "image": (["new", "binary"], 0, 0),
        "né": (["renamed from old"], 0, 0),
        "run": (["now executable"], 0, 0),
        "x b/y": ([], 1, 1),
        'é"q': (["new"], 1, 0),
    }
    assert files["x b/y"].lines[3:7] == [(9, " 9"), (None, "-10"), (10, "+diff --git a/z b/z"), (11, " 11")]


async def test_a_long_diff_is_never_put_together_from_two_commits():
    asked = []

    async def page_at(offset):
        asked.append(offset)
        head = "first" if len(asked) == 1 else "second"
        text = f"diff --git a/{head}{offset} b/{head}{offset}\n"
        return Diff(commit=head, text=text, truncated=not offset, next_offset=None if offset else 9)

    reader = DiffReader()
    for _ in range(2):
        shown = await reader.read(page_at)
        assert (shown.commit, [it.path for it in shown.files]) == ("second", ["second0", "second9"])
    assert asked == [0, 9, 0, 9, 0]


def test_no_run_crowds_another_out_of_the_output():
    flood = "x" * 2 * PAGE_BYTES
    log = (
        f"==== set-up on the workspace\n==== Coder run 1\n{flood}said==== pre-commit hook on the workspace\n"
        f"==== set-up on 0123456789\n==== gate on 0123456789\n{flood}\n==== 3 passed ====\n"
    )
    output = output_in(log.encode())
    assert [(it.heading[:6], len(it.text), it.is_whole) for it in (*output.coder, *output.gate)] == [
        ("set-up", 0, True),
        ("Coder ", PAGE_BYTES, False),
        ("pre-co", 0, True),
        ("set-up", 0, True),
        ("gate o", PAGE_BYTES, False),
    ]
    assert len(output.gate) == 2 and output.gate[1].text.endswith("==== 3 passed ====\n")
    assert log[output.gate[1].offset :].startswith("==== gate on")
