"""A daemon on a database of its own, and its workers."""

from tests.support.daemons import Daemon, Daemons
from tests.support.flows import PLUGINS
from tests.support.waiting import eventually


class Worker(Daemon):
    def launch(self):
        self._joined = self.joins if (self.home / "test.log").exists() else 0
        return self._start_process("worker", "--name", self.name)

    def wait(self):
        eventually(lambda: self.joins > self._joined, timeout=60, explain=lambda: self.log)
        return self

    @property
    def joins(self):
        return self.log.count("is taking children")


class Crew(Daemons):
    """Each has a home of its own, as on separate machines. The daemon's URL is a setting; a worker's is a variable."""

    def __init__(self, folder, postgres, plugin="sample", **settings):
        super().__init__(folder, forked=True)
        self.url = postgres.new_database()
        self._plugins = {"plugins": {"dir": str(PLUGINS), "enabled": [plugin]}}
        flows = {"postgres_url": self.url, "daemon_takes_children": False} | settings
        self.daemon = self.new("daemon", self._plugins | {"flows": flows})
        self.workers = {}

    def start(self, *names):
        """Start the daemon if it is not running yet, and these workers."""
        for name in names:
            env = {"PROTOAGENT_POSTGRES_URL": self.url}
            self.workers[name] = Worker(self.folder / "homes" / name, self._plugins, env=env, forked=True)
            self.all.append(self.workers[name])
        for it in [it.launch() for it in self.all if not it.process]:
            it.wait()
        return [self.workers[name] for name in names]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
