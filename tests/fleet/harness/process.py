"""A child process with a folder and a log of its own, which can be killed and started again."""

import contextlib
import os
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

from .waiting import PATIENCE, wait_until


def replace_file(path, text):
    """Writes in one step, so that a process that watches the file never reads half of it."""
    draft = Path(f"{path}.new")
    draft.write_text(text)
    draft.replace(path)
    return str(path)


@contextlib.contextmanager
def reserve_port():
    """A port for a server that cannot choose its own.

    On Linux a bound socket that does not listen keeps the port from being given to anyone else,
    also between restarts, and still lets the server bind it.
    """
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


class Process(contextlib.AbstractContextManager):
    def __init__(self):
        self._folder = tempfile.TemporaryDirectory(prefix="fleet-")
        self.folder = Path(self._folder.name)
        self.child = None

    def launch(self, command, is_ready, env=None):
        with open(self.folder / "log", "ab") as log:
            self.child = subprocess.Popen(
                command, stdout=log, stderr=log, cwd=self.folder, env=os.environ | (env or {})
            )

        def started():
            if self.child.poll() is not None:
                raise AssertionError(f"{command[0]} exited at its start:\n{self.log[-2000:]}")
            return is_ready()

        try:
            wait_until(started, f"{command[0]} to start")
        except BaseException:
            self.kill()
            raise

    @property
    def log(self):
        return (self.folder / "log").read_text(errors="replace")

    def freeze(self):
        self.child.send_signal(signal.SIGSTOP)
        # Its threads run on for a moment after the signal is sent.
        os.waitid(os.P_PID, self.child.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)

    def thaw(self):
        self.child.send_signal(signal.SIGCONT)

    def kill(self):
        if self.child:
            self.child.kill()
            self.child.wait()
            self.child = None

    def terminate(self):
        """Sends SIGTERM and returns the exit code."""
        self.thaw()
        self.child.terminate()
        try:
            return self.child.wait(PATIENCE)
        finally:
            self.kill()

    def __exit__(self, *_):
        self.kill()
        self._folder.cleanup()
