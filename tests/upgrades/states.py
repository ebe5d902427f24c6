"""Instance roots as text: JSON as it is, SQLite as SQL, and a placeholder for each path and port."""

import base64
import re
import sqlite3
from contextlib import closing
from pathlib import Path

STATES = Path(__file__).parent / "states"
_KEPT = (".json", ".jsonl", ".yaml", ".sqlite3")
_LEFT_OUT = re.compile(r"(daemon|host)\.json|(^|/)(workspaces|sandbox|evidence)/")
_PICKLE = re.compile(r"'(gA[A-Za-z0-9+/]+=*)'")


def save(home, target, places):
    """`places` maps each placeholder to what it stands for in this run."""
    for path in home.rglob("*"):
        name = str(path.relative_to(home))
        if path.suffix not in _KEPT or _LEFT_OUT.search(name):
            continue
        database = path.suffix == ".sqlite3"
        text = _dump(path, places.values()) if database else path.read_text()
        for placeholder, value in places.items():
            text = text.replace(value, placeholder)
        saved = target / (name + ".sql" * database)
        saved.parent.mkdir(parents=True, exist_ok=True)
        saved.write_text(re.sub(r"http://127\.0\.0\.1:\d+", "@OTHER_URL@", text))


def restore(source, home, places):
    for path in filter(Path.is_file, source.rglob("*")):
        text = re.sub(r"@[A-Z_]+@", lambda found: places[found[0]], path.read_text())
        target = home / str(path.relative_to(source)).removesuffix(".sql")
        target.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".sql":
            with closing(sqlite3.connect(target)) as database:
                database.executescript(text)
        else:
            target.write_text(text)


def _dump(path, values):
    def masked(found):
        """DBOS pickles its steps, and text in a pickle must keep its length."""
        data = base64.b64decode(found[1])
        for value in values:
            data = data.replace(value.encode(), b"x" * len(value.encode()))
        return f"'{base64.b64encode(data).decode()}'"

    with closing(sqlite3.connect(path)) as database:
        (version,) = database.execute("PRAGMA user_version").fetchone()
        return _PICKLE.sub(masked, "\n".join([*database.iterdump(), f"PRAGMA user_version = {version};\n"]))
