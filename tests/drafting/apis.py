"""A loopback server that answers with a function, and list APIs in the common styles."""

import base64
import contextlib
import http.server
import json
import threading
import time
import urllib.parse

from commands import CommandCase
from harness.web import Request, Response

COUNT = 137
IDS = range(1001, 1001 + COUNT)
RECORDS = [{"id": number, "name": f"name-{number}", "state": "open"} for number in IDS]


class _Handler(http.server.BaseHTTPRequestHandler):
    """Unlike the fleet's, it takes every method, and sends a body of bytes as it is."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        url = urllib.parse.urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", "0"))).decode()
        query = dict(urllib.parse.parse_qsl(url.query))
        request = Request(time.time(), self.command, url.path, query, self.headers, body)
        self.server.requests.append(request)
        response = self.server.answer(request)
        content = response.body
        if not isinstance(content, bytes):
            content = json.dumps(content).encode()
        self.send_response(response.status)
        headers = {"Content-Type": "application/json", "Content-Length": len(content)}
        for name, value in (headers | response.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = do_HEAD = do_GET

    def handle(self):
        with contextlib.suppress(ConnectionError):
            super().handle()

    def log_message(self, *_):
        pass


class ApiCase(CommandCase):
    def api(self, answer):
        """Starts a server, which has `url` and the `requests` that it got."""
        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        server.answer, server.requests = answer, []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return server


def number(request, name, default):
    value = request.query.get(name, "")
    return int(value) if value.isdigit() else default


def window(request, start, size="limit", cap=50):
    """The records from `start`, and where the next page starts if there is one."""
    end = start + min(number(request, size, 20) or 20, cap)
    return RECORDS[start:end], end if end < COUNT else None


def token(position):
    return position and base64.b64encode(f"after>{position}".encode()).decode()


def position(request, name):
    try:
        return int(base64.b64decode(request.query.get(name, "")).removeprefix(b"after>"))
    except ValueError:
        return 0


def url_with(request, **changes):
    query = urllib.parse.urlencode(request.query | changes)
    return f"http://{request.headers['Host']}{request.path}?{query}"


def by_cursor(request):
    page, following = window(request, position(request, "cursor"))
    return Response({"data": page, "next_cursor": token(following)})


def by_page_token(request):
    page, following = window(request, position(request, "pageToken"), "pageSize")
    return Response({"items": page} | ({"nextPageToken": token(following)} if following else {}))


def by_nested_cursor(request):
    page, following = window(request, position(request, "cursor"))
    metadata = {"next_cursor": token(following) or ""}
    return Response({"ok": True, "warnings": [], "members": page, "response_metadata": metadata})


def by_link(request):
    page, following = window(request, position(request, "from"), "per_page")
    link = f'<{url_with(request, **{"from": token(following)})}>; rel="next"'
    return Response(page, headers={"Link": link} if following else {})


def by_url(request):
    page, following = window(request, number(request, "offset", 0))
    url = following and url_with(request, offset=following)
    return Response({"count": COUNT, "next": url, "results": page})


def by_keyset(request):
    after = number(request, "starting_after", 0)
    page, following = window(request, sum(1 for key in IDS if key <= after))
    return Response({"object": "list", "data": page, "has_more": following is not None})


def by_offset(request):
    return Response({"items": window(request, number(request, "offset", 0))[0], "total": COUNT})


def by_page(request, first=1, cap=50):
    size = min(number(request, "per_page", 20) or 20, cap)
    start = max(number(request, "page", first) - first, 0) * size
    return Response(RECORDS[start : start + size])


def strict(answer, *known):
    """The same API, but it rejects any parameter that it does not know."""

    def checked(request):
        if unknown := sorted(set(request.query) - set(known)):
            return Response({"message": f"unknown parameter {unknown[0]}"}, 400)
        return answer(request)

    return checked
