"""One replica of the service, run from the binary that PAGEWARDEN names."""

import hashlib
import json
import os
import subprocess
import tempfile
from pathlib import Path

from .caller import Caller
from .fetch import fetch
from .process import Process, replace_file
from .waiting import PATIENCE, wait_until


def binary():
    return os.path.abspath(os.environ["PAGEWARDEN"])


def token_of(principal):
    return f"static-token-of-{principal}"


def principal(name, **rights):
    """A principal's configuration. Its static token is token_of(name)."""
    return {"token": Secret(token_of(name)), **rights}


def key(number):
    return {"id": f"k{number}", "secret": Secret(f"{number:02x}" * 32)}


class Secret:
    """Stands for a secret in a configuration, and is written as a file beside it.

    Each replica gets its own file. Replicas share an OAuth2 token only if the secrets have the
    same names, so give those as {"file": path}.
    """

    def __init__(self, value):
        self.value = value


def write_config(folder, config):
    def as_file(secret):
        # Named by its value, so that writing the configuration again changes no secret's name.
        name = "secret-" + hashlib.sha256(secret.value.encode()).hexdigest()[:16]
        return {"file": replace_file(folder / name, secret.value)}

    return replace_file(folder / "config.yaml", json.dumps(config, default=as_file, indent=1))


def check(**config):
    """Runs `pagewarden check`, which binds nothing."""
    with tempfile.TemporaryDirectory() as folder:
        command = [binary(), "check", "--config", write_config(Path(folder), config)]
        return subprocess.run(
            command, capture_output=True, text=True, timeout=PATIENCE, check=False
        )


class Service(Process):
    """Keywords are the configuration's keys. Unless it was killed, it must exit cleanly.

    The port changes at each start, so ask for a new caller after one.
    """

    def __init__(self, wait_for_store=True, **config):
        super().__init__()
        self.config = {"listen": "127.0.0.1:0", "keys": [key(1)], **config}
        self._callers = []
        self._path = write_config(self.folder, self.config)
        self.start(wait_for_store)

    def start(self, wait_for_store=True):
        awaited = ["listening", "Redis is ready"] if wait_for_store else ["listening"]
        before = {text: len(self.events(text)) if self._has_run() else 0 for text in awaited}
        self.launch(
            [binary(), "serve", "--config", self._path],
            lambda: all(len(self.events(text)) > count for text, count in before.items()),
            {"no_proxy": "*"},
        )
        self.address = self.events("listening")[-1]["grpc"]

    def _has_run(self):
        return (self.folder / "log").exists()

    def events(self, message):
        """The log's lines with this message, decoded."""
        lines = self.log.split("\n")[:-1]
        entries = (json.loads(line) for line in lines if line.startswith("{") and message in line)
        return [entry for entry in entries if message in entry.values()]

    @property
    def http_address(self):
        return self.events("listening")[-1]["http"]

    def fetch(self, path, **options):
        """Needs `http_listen`."""
        return fetch(f"http://{self.http_address}{path}", **options)

    def caller(self, name=None, token=None, tls=None):
        """A connection of its own, with the named principal's static token or with `token`."""
        self._callers.append(Caller(self.address, token_of(name) if name else token, tls))
        return self._callers[-1]

    def reload(self, expect="configuration reloaded", **changes):
        """Changes top-level keys in the file, and returns the log entry that answers."""
        seen = len(self.events(expect))
        self.config |= changes
        write_config(self.folder, self.config)
        return wait_until(lambda: self.events(expect)[seen:], expect)[0]

    def stop(self):
        code = self.terminate()
        if code != 0:
            raise AssertionError(f"the service exited with {code}:\n{self.log[-6000:]}")

    def __exit__(self, *error):
        try:
            for caller in self._callers:
                caller.close()
            if self.child:
                self.stop()
        finally:
            super().__exit__(*error)
