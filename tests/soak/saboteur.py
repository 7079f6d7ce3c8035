"""A TCP relay that spoils some of the responses that pass through it."""

import collections
import contextlib
import random
import select
import socket
import socketserver
import struct
import threading

SHARE_SPOILED = 0.02  # Of the pieces that it relays. A response is one piece or a few.
LONGEST_SILENCE = 30


def reset(connection, _piece=b""):
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    connection.close()


def stall(connection, piece):
    connection.sendall(piece[: len(piece) // 2])
    select.select([connection], [], [], LONGEST_SILENCE)  # Until the service gives up.


def cut(connection, piece):
    connection.sendall(piece[: len(piece) // 2])


def garbage(connection, piece):
    # The first byte is never part of HTTP or JSON, so that no luck makes a valid page of it.
    connection.sendall(b"\xff" + random.randbytes(len(piece) - 1))


class _Relay(socketserver.BaseRequestHandler):
    def handle(self):
        with contextlib.suppress(OSError), socket.create_connection(self.server.target) as far:
            for end in self.request, far:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while self._relay_piece(self.request, far):
                pass

    def _relay_piece(self, near, far):
        ready, _, _ = select.select([near, far], [], [], LONGEST_SILENCE)
        if not ready or not (piece := ready[0].recv(1 << 20)):
            return False
        if ready[0] is far and random.random() < SHARE_SPOILED:
            fault = random.choice([reset, stall, cut, garbage])
            self.server.counts[fault.__name__] += 1
            fault(near, piece)
            return False
        (far if ready[0] is near else near).sendall(piece)
        return True


class Saboteur(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 512

    def __init__(self, target_port):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.target = ("127.0.0.1", target_port)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.counts = collections.Counter()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        super().__exit__(*error)
