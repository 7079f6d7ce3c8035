"""An HTTP server that logs every request as it arrives and answers with JSON."""

import contextlib
import dataclasses
import email.message
import http.server
import json
import threading
import time
import urllib.parse


@dataclasses.dataclass
class Request:
    time: float
    method: str
    path: str
    query: dict
    headers: email.message.Message
    body: str

    @property
    def bearer(self):
        return self.headers.get("Authorization", "").removeprefix("Bearer ")


@dataclasses.dataclass
class Response:
    body: object = None
    status: int = 200
    headers: dict = dataclasses.field(default_factory=dict)


class _Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        url = urllib.parse.urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", "0"))).decode()
        query = dict(urllib.parse.parse_qsl(url.query))
        request = Request(time.time(), self.command, url.path, query, self.headers, body)
        self.server.owner.requests.append(request)
        response = self.server.owner.answer(request)
        content = json.dumps(response.body).encode()
        self.send_response(response.status)
        headers = {"Content-Type": "application/json", "Content-Length": len(content)}
        for name, value in (headers | response.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_GET

    def handle(self):
        # Tests kill clients in the middle of a request.
        with contextlib.suppress(ConnectionError):
            super().handle()

    def log_message(self, *_):
        pass


class _Server(http.server.ThreadingHTTPServer):
    request_queue_size = 512


class WebServer(contextlib.AbstractContextManager):
    def __init__(self):
        self.requests = []
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.owner = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def answer(self, request):
        raise NotImplementedError

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
