"""A paginated API over records numbered from 1, and the source that describes it."""

import threading

from .waiting import PATIENCE, wait_until
from .web import Response, WebServer

CURSOR_PREFIX = "opaque-cursor-"


def position(request):
    """The id after which the requested page starts."""
    return int(request.query.get("cursor", "0").removeprefix(CURSOR_PREFIX))


class Gate:
    """Keeps the first request for one page unanswered, so that a test can act in mid-scan."""

    def __init__(self, after):
        self.after = after
        self.reached = threading.Event()
        self.opened = threading.Event()

    def wait_for_request(self):
        wait_until(self.reached.is_set, f"a request for the page after {self.after}")

    def open(self):
        self.opened.set()


class Upstream(WebServer):
    """Serves /items and /items/ID. A scan's `tag` parameter tells its requests from others'.

    `intercept` sees each request first, and may return a Response in place of the usual one.
    """

    def __init__(self, count=30):
        super().__init__()
        self.records = {
            n: {"id": n, "version": 1, "name": f"name-{n}"} for n in range(1, count + 1)
        }
        self.intercept = lambda request: None
        self._gates = []

    def source(self, **overrides):
        return {
            "url": f"{self.url}/items",
            "params": {"tag": {}},
            "records": "/data",
            "version": "/version",
            "page_size": {"to": "limit", "default": 10, "max": 1000},
            "pagination": {"style": "cursor", "next": "/next", "to": "cursor"},
            "consistency": "stable",
            "retry": {"backoff": "10ms", "timeout": "2m"},
            **overrides,
        }

    def ids(self):
        return [str(number) for number in sorted(self.records)]

    def pages(self, tag=None):
        """The requests for pages, in order of arrival."""
        pages = [request for request in self.requests if request.path == "/items"]
        return [request for request in pages if tag in (None, request.query.get("tag"))]

    def positions(self, tag=None):
        return [position(request) for request in self.pages(tag)]

    def hold(self, after):
        self._gates.append(Gate(after))
        return self._gates[-1]

    def answer(self, request):
        for gate in self._gates:
            if gate.after == position(request) and not gate.reached.is_set():
                gate.reached.set()
                gate.opened.wait(2 * PATIENCE)
        if response := self.intercept(request):
            return response
        records = dict(self.records)
        if request.path != "/items":
            record = records.get(int(request.path.removeprefix("/items/")))
            return Response(record, 200 if record else 404)
        after, limit = position(request), int(request.query["limit"])
        rest = sorted(number for number in records if number > after)
        cursor = f"{CURSOR_PREFIX}{rest[limit - 1]}" if len(rest) > limit else None
        return Response({"data": [records[number] for number in rest[:limit]], "next": cursor})

    def __exit__(self, *error):
        for gate in self._gates:
            gate.open()
        super().__exit__(*error)
