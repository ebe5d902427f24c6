import pytest

from tests.support.boards import LocalBoard


@pytest.fixture
def open_board(tmp_path):
    """`open_board(data)` opens a store, with no daemon, on a file that holds `data`."""
    opened = []

    def open_one(data=None, *, folder=tmp_path, dolt=False):
        opened.append(LocalBoard(folder, data, dolt=dolt, journal=tmp_path / f"journal-{len(opened)}.sqlite3"))
        return opened[-1]

    yield open_one
    for board in opened:
        board.close()
