import asyncio
import shutil
import sys
from contextlib import closing
from pathlib import Path

import pytest

from protoagent.sdk import cancel_all
from protoagent.storage import watching
from protoagent.storage.files import file_stamp, replace_file
from protoagent.storage.watching import FileWatch
from tests.support.waiting import eventually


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


async def changed(watch, path):
    """Follow `path` as a caller does, until it has changed."""
    before = file_stamp(path)
    async with asyncio.timeout(30):
        while file_stamp(path) == before:
            await watch.wait()


@pytest.mark.skipif(sys.platform != "linux", reason="There is no inotify here.")
async def test_many_watches_share_one_inotify_and_each_hears_only_of_its_own_file(tmp_path, monkeypatch):
    def instances():
        return sum(it.is_symlink() and "inotify" in str(it.readlink()) for it in Path("/proc/self/fd").iterdir())

    monkeypatch.setattr(watching, "NOTIFIED_POLL_S", 3600)
    before, paths = instances(), [tmp_path / str(number) for number in range(200)]
    watches = [FileWatch([path]) for path in paths]
    for watch in watches:
        await watch.wait()
    assert instances() == before + 1
    watches[0].close()  # The others' watch on the same folder has to stay.
    waits = [asyncio.create_task(watch.wait()) for watch in watches[1:]]
    paths[-1].touch()
    await asyncio.wait_for(waits[-1], 30)
    assert not any(it.done() for it in waits[:-1])
    await cancel_all(waits)
    for watch in watches:
        watch.close()
    await asyncio.to_thread(eventually, lambda: instances() == before)


async def test_a_change_that_raises_no_event_is_found_by_the_slow_poll(tmp_path, monkeypatch):
    """A write through a link in another folder raises none in the watched one, as on a network disk."""
    monkeypatch.setattr(watching, "NOTIFIED_POLL_S", 0.02)
    path, link = tmp_path / "watched" / "file", tmp_path / "link"
    replace_file(path, b"1")
    link.hardlink_to(path)
    asyncio.get_running_loop().call_later(0.05, link.write_text, "22")
    with closing(FileWatch([path])) as watch:
        await changed(watch, path)
    assert path.read_text() == "22"


async def test_a_folder_that_is_deleted_and_made_again_is_followed(tmp_path, monkeypatch):
    monkeypatch.setattr(watching, "NOTIFIED_POLL_S", 3600)
    path = tmp_path / "folder" / "file"
    replace_file(path, b"1")

    def make_again():
        shutil.rmtree(path.parent)
        replace_file(path, b"22")

    with closing(FileWatch([path])) as watch:
        for change in (make_again, lambda: path.write_text("333")):
            asyncio.get_running_loop().call_later(0.05, change)
            await changed(watch, path)
    assert path.read_text() == "333"
