"""An HTTP/2 server over TLS that writes its frames by hand, so that a test can cut a stream."""

import asyncio
import contextlib
import dataclasses
import ssl
import threading

DATA, HEADERS, RST_STREAM, SETTINGS, GOAWAY = 0, 1, 3, 4, 7
END_STREAM, ACK, END_HEADERS = 1, 1, 4
_PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
_MAX_FRAME = 16_384
_STATUS_200 = b"\x88"  # An index into HPACK's static table.


@dataclasses.dataclass
class Stream:
    writer: asyncio.StreamWriter
    number: int

    def send(self, kind, flags=0, payload=b""):
        head = len(payload).to_bytes(3) + bytes([kind, flags]) + self.number.to_bytes(4)
        self.writer.write(head + payload)

    def begin(self):
        """A 200 with no Content-Length."""
        self.send(HEADERS, END_HEADERS, _STATUS_200)

    def write(self, body):
        for at in range(0, len(body), _MAX_FRAME):
            self.send(DATA, 0, body[at : at + _MAX_FRAME])

    def end(self):
        self.send(DATA, END_STREAM)

    def reset(self, code):
        self.send(RST_STREAM, 0, code.to_bytes(4))

    def go_away(self):
        Stream(self.writer, 0).send(GOAWAY, 0, self.number.to_bytes(4) + bytes(4))
        self.writer.close()


class Http2Server(contextlib.AbstractContextManager):
    """Calls `answer` with the Stream of each request, on one thread."""

    def __init__(self, cert_file, key_file, answer):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(cert_file, key_file)
        context.set_alpn_protocols(["h2"])
        self._answer = answer
        self._runner = asyncio.Runner()
        self._done = asyncio.Event()
        self._server = self._runner.run(
            asyncio.start_server(self._serve, "127.0.0.1", 0, ssl=context, backlog=512)
        )
        self.url = f"https://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        self._thread = threading.Thread(target=self._runner.run, args=(self._done.wait(),))
        self._thread.start()

    async def _serve(self, reader, writer):
        connection = Stream(writer, 0)
        ends = (asyncio.IncompleteReadError, asyncio.CancelledError, OSError)
        with contextlib.closing(writer), contextlib.suppress(*ends):
            if await reader.readexactly(len(_PREFACE)) != _PREFACE:
                return
            connection.send(SETTINGS)
            while True:
                head = await reader.readexactly(9)
                await reader.readexactly(int.from_bytes(head[:3]))
                if head[3] == SETTINGS and not head[4] & ACK:
                    connection.send(SETTINGS, ACK)
                elif head[3] == HEADERS:
                    self._answer(Stream(writer, int.from_bytes(head[5:])))

    def __exit__(self, *_):
        self._runner.get_loop().call_soon_threadsafe(self._done.set)
        self._thread.join()
        self._server.close()
        self._runner.close()
