import asyncio
from contextlib import closing

import pytest

from protoagent.storage import watching
from protoagent.storage.files import file_stamp, replace_file
from protoagent.storage.watching import FileWatch


@pytest.mark.parametrize("platform", ["linux", "darwin"])
async def test_a_file_is_followed_from_before_its_folder_exists(tmp_path, monkeypatch, platform):
    if platform == "linux" and watching.sys.platform != "linux":
        pytest.skip("There is no inotify here.")
    monkeypatch.setattr(watching, "sys", type("sys", (), {"platform": platform}))
    monkeypatch.setattr(watching, "NOTIFIED_POLL_S", 3600)  # So that on Linux only an event can end a wait.
    path, loop = tmp_path / "new" / "folder" / "file", asyncio.get_running_loop()
    with closing(FileWatch([path])) as watch:
        for change in (lambda: replace_file(path, b"1"), lambda: path.write_text("22"), path.unlink):
            before = file_stamp(path)
            loop.call_later(0.05, change)
            async with asyncio.timeout(30):
                while file_stamp(path) == before:
                    await watch.wait()
    assert not path.exists()
