def unconfined_box(folder):
    """A box root whose jobs have no sandbox, so that they can write a test's latches and show their real pids."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "host-config.yaml").write_text("sandbox: {kind: off}\n")
    return str(folder)
