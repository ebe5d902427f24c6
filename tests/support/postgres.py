"""A real Postgres on loopback, which asks for a password."""

import os
import pwd
import re
import signal
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

import psycopg

from tests.support.ports import reserved_port
from tests.support.programs import need
from tests.support.waiting import eventually

PASSWORD = "l00pback/only@here"


@contextmanager
def running_postgres():
    mend = "put `postgres` on PATH or name it in TEST_POSTGRES (see docs/flows.md)"
    binary = need(os.environ.get("TEST_POSTGRES") or "postgres", "Postgres", mend)
    with tempfile.TemporaryDirectory(prefix="postgres-") as folder, reserved_port() as port:
        server = Postgres(Path(binary).resolve(), Path(folder), port)
        try:
            yield server.start()
        finally:
            server.stop()


class Postgres:
    def __init__(self, binary, folder, port):
        self._binary, self._folder, self.port, self._process = binary, folder, port, None
        self._options = {"cwd": folder, "env": {"PATH": os.defpath, "LC_ALL": "C"}}
        (folder / "password").write_text(PASSWORD)
        if os.getuid() == 0:  # Postgres refuses root.
            account = pwd.getpwnam("nobody")
            self._options |= {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
            for path in (folder, folder / "password"):
                os.chown(path, account.pw_uid, account.pw_gid)
        flags = ["-D", "data", "-U", "keeper", "-E", "UTF8", "-A", "scram-sha-256", "--pwfile=password", "--no-sync"]
        subprocess.run([binary.with_name("initdb"), *flags], check=True, stdout=subprocess.DEVNULL, **self._options)

    def url(self, database):
        return f"postgresql://keeper:{quote(PASSWORD, safe='')}@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        name = f"test_{uuid.uuid4().hex}"
        sql(self.url("postgres"), f"CREATE DATABASE {name}")
        return self.url(name)

    def dump(self, url):
        """As SQL that `sql` can run: without comments, the commands of psql, or settings of one version."""
        argv = [self._binary.with_name("pg_dump"), "--inserts", "--no-owner", "--dbname", url.rpartition("/")[2]]
        env = {"PGHOST": "127.0.0.1", "PGPORT": str(self.port), "PGUSER": "keeper", "PGPASSWORD": PASSWORD}
        text = subprocess.run(argv, env=env, check=True, capture_output=True, text=True).stdout
        return re.sub(r"(?m)^(--.*|\\\w+ .*|SET \w+_timeout .*)?\n", "", text)

    def start(self):
        log = self._folder / "log"
        argv = [self._binary, "-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-F"]
        with log.open("wb") as file:
            self._process = subprocess.Popen(argv, stdout=file, stderr=file, **self._options)
        eventually(lambda: "ready to accept connections" in log.read_text(), explain=log.read_text)
        return self

    def stop(self):
        if self._process:
            self._process.send_signal(signal.SIGINT)
            self._process.wait(timeout=60)


def sql(url, statement):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else []
