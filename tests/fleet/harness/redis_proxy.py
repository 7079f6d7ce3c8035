"""A loopback proxy that counts what a service sends to Redis, and can delay it."""

import contextlib
import dataclasses
import queue
import socket
import statistics
import threading
import time
from collections.abc import Callable


@dataclasses.dataclass
class Sent:
    """One command."""

    kind: tuple[bytes, ...]  # Its first two words, which for a script name the script.
    size: int
    trip: int  # Commands that were pipelined, and so arrived in one read, share this.


def _first_command(data: bytearray) -> tuple[tuple[bytes, ...], int] | None:
    """Its kind and size, if all of it has arrived."""
    if (end := data.find(b"\r\n")) < 0:
        return None
    words, at = [], end + 2
    for index in range(int(data[1:end])):
        if (end := data.find(b"\r\n", at)) < 0:
            return None
        at = end + 2 + int(data[at + 1 : end]) + 2
        if index < 2:
            words.append(bytes(data[end + 2 : at - 2]))
    return (tuple(words), at) if at <= len(data) else None


class RedisProxy(contextlib.AbstractContextManager["RedisProxy"]):
    """It uses threads, since an event loop's timers are too coarse for a delay of milliseconds."""

    def __init__(self, redis_port: int, delay: float) -> None:
        self._redis_port, self._delay = redis_port, delay
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"redis://127.0.0.1:{self._listener.getsockname()[1]}"
        self.sent: list[Sent] = []
        self.before_relay: Callable[[bytes], None] = lambda _piece: None
        threading.Thread(target=self._accept, daemon=True).start()

    def round_trip(self) -> float:
        """The median seconds for a PING."""
        times = []
        with socket.create_connection(self._listener.getsockname()) as connection:
            for _ in range(21):
                began = time.perf_counter()
                connection.sendall(b"*1\r\n$4\r\nPING\r\n")
                connection.recv(64)
                times.append(time.perf_counter() - began)
        return statistics.median(times)

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                threading.Thread(target=self._serve, args=(client,), daemon=True).start()

    def _serve(self, client: socket.socket) -> None:
        held: queue.SimpleQueue[tuple[float, bytes]] = queue.SimpleQueue()
        address = "127.0.0.1", self._redis_port
        with contextlib.suppress(OSError), client, socket.create_connection(address) as redis:
            for each in client, redis:
                each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=self._release, args=(held, redis), daemon=True).start()
            threading.Thread(target=self._receive, args=(client, held), daemon=True).start()
            with contextlib.suppress(OSError):
                while reply := redis.recv(1 << 18):
                    client.sendall(reply)
            client.shutdown(socket.SHUT_RDWR)  # Closing does not end it while a thread reads it.

    def _receive(self, client: socket.socket, held: queue.SimpleQueue[tuple[float, bytes]]) -> None:
        unparsed = bytearray()
        with contextlib.suppress(OSError):
            while piece := client.recv(1 << 18):
                due, trip = time.perf_counter() + self._delay, len(self.sent)
                unparsed += piece
                while command := _first_command(unparsed):
                    self.sent.append(Sent(*command, trip))
                    del unparsed[: command[1]]
                self.before_relay(piece)
                held.put((due, piece))
        held.put((0, b""))

    @staticmethod
    def _release(held: queue.SimpleQueue[tuple[float, bytes]], redis: socket.socket) -> None:
        with contextlib.suppress(OSError):
            for due, piece in iter(held.get, (0, b"")):
                if (wait := due - time.perf_counter()) > 0:
                    time.sleep(wait)
                redis.sendall(piece)
            redis.shutdown(socket.SHUT_WR)

    def __exit__(self, *_: object) -> None:
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
