import json


def unconfined_box(folder, **shared):
    """A box root whose jobs have no sandbox, so that they can write a test's latches and show their real pids.

    `shared` are more sections for all of its teams.
    """
    folder.mkdir(parents=True, exist_ok=True)
    sections = "".join(f"{name}: {json.dumps(it)}\n" for name, it in shared.items())
    (folder / "host-config.yaml").write_text("sandbox: {kind: off}\n" + sections)
    return str(folder)
