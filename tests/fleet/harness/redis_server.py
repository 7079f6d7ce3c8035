"""One redis-server process, and just enough of a client to administer it."""

import contextlib
import socket

from .process import Process, reserve_port
from .waiting import PATIENCE, wait_until


class RedisError(Exception):
    pass


def _read_reply(stream):
    line = stream.readline()
    if not line:
        raise ConnectionResetError("Redis closed the connection")
    kind, text = line[:1], line[1:-2].decode()
    if kind == b"-":
        raise RedisError(text)
    if kind == b"+":
        return text
    number = int(text)
    if kind == b":":
        return number
    if number < 0:
        return None
    if kind == b"*":
        return [_read_reply(stream) for _ in range(number)]
    return stream.read(number + 2)[:-2].decode("latin-1")


class RedisServer(Process):
    """Keywords are lines of redis.conf, with _ for -.

    It logs every write before it replies, so kill() and start() lose nothing. Commands go over a
    Unix socket, which works whatever the TCP port demands.
    """

    def __init__(self, tls=False, **settings):
        super().__init__()
        self._reservations = contextlib.ExitStack()
        self.port = self.reserve_port()
        self.address = f"127.0.0.1:{self.port}"
        self.url = f"{'rediss' if tls else 'redis'}://{self.address}"
        self.password = settings.get("requirepass")
        ports = {"port": 0, "tls_port": self.port} if tls else {"port": self.port}
        settings = (
            {"bind": "127.0.0.1", "unixsocket": "socket"} | ports | self.defaults() | settings
        )
        lines = [f"{name.replace('_', '-')} {value}\n" for name, value in settings.items()]
        (self.folder / "redis.conf").write_text("".join(lines))
        self.start()

    def defaults(self):
        return {
            "save": '""',
            "appendonly": "yes",
            "appendfsync": "no",
            "repl_diskless_sync_delay": 0,
        }

    def arguments(self):
        return []

    def reserve_port(self):
        return self._reservations.enter_context(reserve_port())

    def config(self):
        """The service's `redis` setting."""
        return {"url": self.url}

    def start(self):
        self.launch(["redis-server", self.folder / "redis.conf", *self.arguments()], self._answers)

    def _answers(self):
        try:
            return self.command("PING")
        except (OSError, RedisError):
            return False

    def command(self, *words):
        commands = [("AUTH", self.password), words] if self.password else [words]
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(PATIENCE)
            connection.connect(str(self.folder / "socket"))
            with connection.makefile("rb") as stream:
                for command in commands:
                    parts = [f"${len(str(word))}\r\n{word}\r\n" for word in command]
                    connection.sendall(f"*{len(parts)}\r\n{''.join(parts)}".encode("latin-1"))
                    reply = _read_reply(stream)
        return reply

    def info(self):
        return dict(line.split(":", 1) for line in self.command("INFO").splitlines() if ":" in line)

    def everything_written(self):
        return b"".join(path.read_bytes() for path in self.folder.rglob("*.aof"))

    def follow(self, primary):
        """Becomes a replica that already acknowledges writes."""
        self.command("REPLICAOF", "127.0.0.1", primary.port)
        self.catch_up(primary)

    def catch_up(self, primary):
        wait_until(lambda: self.info().get("master_link_status") == "up", "the replica's link")
        mark = primary.command("INCR", "harness:mark")
        wait_until(lambda: self.command("GET", "harness:mark") == str(mark), "replication")

    def __exit__(self, *error):
        super().__exit__(*error)
        self._reservations.close()
