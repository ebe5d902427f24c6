"""Runs a real Gitea on loopback for as long as another process lives. Its arguments are BINARY PID REPORT."""

import json
import os
import pwd
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil

from tests.support.ports import reserved_port

ADMIN = "keeper"
CONFIG = """\
RUN_USER = {user}
WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
LFS_START_SERVER = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 30000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[api]
MAX_RESPONSE_ITEMS = 5
[webhook]
ALLOWED_HOST_LIST = loopback
[log]
LEVEL = Warn
[cron.update_checker]
ENABLED = false
[mirror]
ENABLED = false
[actions]
ENABLED = false
[packages]
ENABLED = false
"""


def main(binary, pid, report):
    account = pwd.getpwnam("nobody") if os.getuid() == 0 else pwd.getpwuid(os.getuid())  # Gitea refuses root.
    with tempfile.TemporaryDirectory(prefix="gitea-", ignore_cleanup_errors=True) as folder, reserved_port() as port:
        config = Path(folder, "app.ini")
        config.write_text(CONFIG.format(user=account.pw_name, folder=folder, port=port))
        env = {"HOME": folder, "USER": account.pw_name, "PATH": f"{Path(binary).parent}:{os.defpath}"}
        options = {"cwd": folder, "env": env}
        if os.getuid() == 0:
            options |= {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
            for path in (folder, config):
                os.chown(path, account.pw_uid, account.pw_gid)
        gitea = [binary, "--config", str(config)]
        subprocess.run([*gitea, "migrate"], check=True, **options)
        create = f"admin user create --username {ADMIN} --email {ADMIN}@example.org --admin --password loopback-only"
        subprocess.run([*gitea, *create.split(), "--must-change-password=false"], check=True, **options)
        server = subprocess.Popen([*gitea, "web"], start_new_session=True, **options)
        try:
            Path(f"{report}.new").write_text(json.dumps({"url": f"http://127.0.0.1:{port}"}))
            Path(f"{report}.new").replace(report)
            with suppress(psutil.NoSuchProcess):
                psutil.Process(int(pid)).wait()
        finally:
            os.killpg(server.pid, signal.SIGKILL)
            server.wait()


if __name__ == "__main__":
    main(*sys.argv[1:])
