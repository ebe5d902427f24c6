import pytest

from protoagent.basics.errors import BadInput
from protoagent_plugins.project_board.board.beads.folder import BeadsFolder
from tests.support.boards import issue, jsonl, records_in, save


@pytest.mark.parametrize("target", ["{root}/main/.beads\n", "../../main/.beads", "\ufeff../main/.beads\r\n"])
def test_a_redirect_is_followed_as_br_or_bd_wrote_it(open_board, tmp_path, target):
    real = tmp_path / "main/.beads/issues.jsonl"
    save(real, jsonl(issue("a")))
    save(tmp_path / "side/.beads/redirect", target.format(root=tmp_path).encode())
    board = open_board(folder=tmp_path / "side")
    new = board.add("New")
    assert list(records_in(real)) == ["a", new]
    assert not board.file.exists()


def test_a_redirect_to_nowhere_is_named(tmp_path):
    save(tmp_path / "redirect", b"gone")
    with pytest.raises(BadInput, match="redirect names a folder that does not exist"):
        BeadsFolder.at(tmp_path)


@pytest.mark.parametrize(
    ("name", "data", "dolt"),
    [
        ("metadata.json", b'\xef\xbb\xbf{"backend": "Dolt"}\r\n', True),
        ("embeddeddolt/x", b"", True),
        ("dolt/x", b"", True),
        ("metadata.json", b'{"database": "beads.db"}', False),
    ],
)
def test_dolt_is_recognised(tmp_path, name, data, dolt):
    save(tmp_path / name, data)
    assert BeadsFolder.at(tmp_path).dolt is dolt


def test_the_legacy_file_name_and_the_configured_prefix_are_used(open_board, tmp_path):
    save(tmp_path / ".beads/beads.jsonl", jsonl(issue("old-1")))
    save(tmp_path / ".beads/config.yaml", b"issue-prefix: My App\r\n")
    new = open_board().add("New")
    assert new.startswith("my-app-")
    assert list(records_in(tmp_path / ".beads/beads.jsonl")) == ["old-1", new]


@pytest.mark.parametrize(
    ("ids", "prefix"),
    [
        (["app-fix-login-a1", "app-fix-login-a1.1", "app-dark-mode-b2", "app-c3"], "app"),
        (["my-app-a1", "my-app-b2.1", "old-1"], "my-app"),
        (["17"], "bd"),
    ],
)
def test_with_no_configured_prefix_new_ids_follow_the_others(open_board, ids, prefix):
    assert open_board(jsonl(*map(issue, ids))).add("New").rpartition("-")[0] == prefix
