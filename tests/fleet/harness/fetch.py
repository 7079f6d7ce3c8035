"""One HTTP request, with no proxy, no redirect and no exception for a status."""

import contextlib
import dataclasses
import email.message
import http.client
import json
import urllib.parse

from .waiting import PATIENCE


@dataclasses.dataclass
class Reply:
    status: int
    headers: email.message.Message
    text: str

    def json(self):
        return json.loads(self.text)


def fetch(url, body=None, token=None, headers=None, tls=None):
    """A GET, or a POST of `body` as JSON. `tls` is the SSLContext for an https URL."""
    parts = urllib.parse.urlsplit(url)
    if parts.scheme == "https":
        connection = http.client.HTTPSConnection(parts.netloc, timeout=PATIENCE, context=tls)
    else:
        connection = http.client.HTTPConnection(parts.netloc, timeout=PATIENCE)
    headers = ({"Authorization": f"Bearer {token}"} if token else {}) | (headers or {})
    target = f"{parts.path}?{parts.query}" if parts.query else parts.path
    with contextlib.closing(connection):
        if body is None:
            connection.request("GET", target, headers=headers)
        else:
            headers.setdefault("Content-Type", "application/json")
            connection.request("POST", target, json.dumps(body), headers)
        response = connection.getresponse()
        return Reply(response.status, response.headers, response.read().decode())
