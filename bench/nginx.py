"""The upstream: nginx serving pages from files.

Pages count down to page 1, so one set of files serves collections of every length: `?pages=N`
starts at page N, and `cursor` continues. Each record has a list of one child, with the same id.
An export job is done as soon as it is started.
"""

import contextlib
import gzip
import hashlib
import json
from collections.abc import Callable, Iterator
from pathlib import Path

from harness.process import Process, reserve_port

NGINX = "/usr/sbin/nginx"
RECORDS_PER_PAGE = 100
LATENCY = 0.05  # Seconds, of the remote sources.
CONCURRENCY = 16
TOKEN = "token-of-the-benchmark"
# Linux is slow to find a local port once half of them are connected to one address.
PORTS = 4

_CONFIG = """
load_module /usr/lib/nginx/modules/ngx_http_echo_module.so;
daemon off; master_process off; pid nginx.pid;
events { worker_connections 32768; multi_accept on; }
http {
  access_log off; sendfile on; tcp_nopush on; keepalive_requests 1000000;
  default_type application/json;
  client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t;
  scgi_temp_path t;
  map $arg_cursor $page { "" $arg_pages; default $arg_cursor; }
  server {
    LISTEN
    root .;
    location = /items { try_files /$page.json =404; }
    location = /large { try_files /large-$page.json =404; }
    location ~ ^/slow/([0-9]+)$ { echo_sleep $1; echo_exec /items $args; }
    location = /guarded {
      if ($http_authorization != "Bearer TOKEN") { return 401; }
      echo_sleep 1; echo_exec /items $args;
    }
    location = /token { return 200 '{"access_token":"TOKEN","expires_in":3600}'; }
    location = /tiny { return 200 '{"data":[{"id":1}],"next":null}'; }
    location ~ ^/children/([0-9]+)$ { return 200 '{"data":[{"id":$1}],"next":null}'; }
    location = /remote_items { echo_sleep LATENCY; echo_exec /items $args; }
    location ~ ^/remote_children/([0-9]+)$ { echo_sleep LATENCY; echo_exec /children/$1; }
    location = /exports { return 202 '{"id":"job"}'; }
  }
}
"""


def project(number: int) -> str:
    record = {
        "id": number,
        "name": f"project-{number}",
        "state": "active",
        "stars": number % 977,
        "private": False,
        "owner": {"id": number % 50, "login": f"user-{number % 50}"},
        "tags": ["api", "paging"],
        "created_at": "2024-01-31T09:30:00Z",
        "description": "words " * 19,
    }
    return json.dumps(record, separators=(",", ":"))


def _line(number: int, size: int) -> str:
    start = f'{{"id":{number},"name":"project-{number}","description":"'
    return (start + "words " * (size // 6))[: size - 3] + '"}\n'


class Upstream:
    def __init__(self, folder: Path, addresses: list[str]) -> None:
        self._folder, self._addresses = folder, addresses
        self._record_bytes: list[int] = []  # Of each page written so far.

    def url(self, path: str = "items", port: int = 0) -> str:
        return f"http://{self._addresses[port]}/{path}"

    def page_file(self, page: int) -> Path:
        return self._folder / f"{page}.json"

    def provide(self, pages: int) -> None:
        """Makes collections of up to this many pages available."""
        for page in range(len(self._record_bytes) + 1, pages + 1):
            first = page * RECORDS_PER_PAGE
            records = [project(first - n) for n in range(RECORDS_PER_PAGE)]
            body = f'{{"data":[{",".join(records)}],"next":{page - 1 or "null"}}}'
            self.page_file(page).write_text(body)
            self._record_bytes.append(sum(map(len, records)))

    @contextlib.contextmanager
    def large_pages(self, pages: int, records: int, record: Callable[[int], str]) -> Iterator[int]:
        """Makes these the pages of "large", with records numbered from 0. Yields a page's size."""
        paths = [self._folder / f"large-{page + 1}.json" for page in range(pages)]
        for page, path in enumerate(paths):
            data = ",".join(map(record, range(page * records, (page + 1) * records)))
            path.write_text(f'{{"data":[{data}],"next":{page or "null"}}}')
        try:
            yield paths[-1].stat().st_size
        finally:
            for path in paths:
                path.unlink()

    @contextlib.contextmanager
    def edited(self, pages: int) -> Iterator[set[tuple[str, str]]]:
        """Changes one record of each page and replaces another. Yields each change with its id."""
        changes = set()
        for page in range(1, pages + 1):
            path, changed = self.page_file(page), page * RECORDS_PER_PAGE
            removed = changed - 1
            body = path.rename(path.with_suffix(".old")).read_text()
            body = body.replace('"active"', '"archived"', 1)
            path.write_text(body.replace(project(removed), project(-removed)))
            changes |= {("changed", changed), ("removed", removed), ("added", -removed)}
        try:
            yield {(change, str(number)) for change, number in changes}
        finally:
            for path in map(self.page_file, range(1, pages + 1)):
                path.with_suffix(".old").replace(path)

    @contextlib.contextmanager
    def export(self, records: int, record_size: int, compressed: bool) -> Iterator[str]:
        """Makes this the export's file of JSON Lines, and yields the digest of those lines."""
        path, digest = self._folder / "export.jsonl", hashlib.sha256()
        with gzip.open(path, "wb", compresslevel=1) if compressed else path.open("wb") as file:
            for first in range(0, records, 1000):
                numbers = range(first, min(first + 1000, records))
                lines = "".join(_line(number, record_size) for number in numbers).encode()
                digest.update(lines)
                file.write(lines)
        (self._folder / "job.json").write_text(json.dumps({"status": "done", "rows": records}))
        try:
            yield digest.hexdigest()
        finally:
            path.unlink()

    def record_bytes(self, pages: int) -> int:
        return sum(self._record_bytes[:pages])

    def source(self, path: str, port: int = 0) -> dict[str, object]:
        return {
            "url": self.url(path, port),
            "params": {"pages": {}},
            "records": "/data",
            "pagination": {"style": "cursor", "next": "/next", "to": "cursor"},
            "consistency": "stable",
        }

    def sources(self) -> dict[str, object]:
        lists = ("items", "large", "tiny", "remote_items")
        sources: dict[str, object] = {name: self.source(name) for name in lists}
        for name, parent in ("children", "items"), ("remote_children", "remote_items"):
            sources[name] = self.source(name + "/{item}") | {
                "params": {"item": {}},
                "parents": {parent: {"item": "/id"}},
                "concurrency": CONCURRENCY,
            }
        sources["export"] = {
            "url": self.url("exports"),
            "format": "jsonl",
            "records": "",
            "consistency": "snapshot",
            "export": {
                "job": "/id",
                "poll": {
                    "url": "/{job}.json",
                    "every": "50ms",
                    "state": "/status",
                    "done": ["done"],
                },
                "download": {"url": "/export.jsonl"},
                "count": "/rows",
            },
        }
        return sources


@contextlib.contextmanager
def serve_pages() -> Iterator[Upstream]:
    with contextlib.ExitStack() as stack:
        addresses = [f"127.0.0.1:{stack.enter_context(reserve_port())}" for _ in range(PORTS)]
        nginx = stack.enter_context(Process())
        listen = " ".join(f"listen {address} backlog=8192;" for address in addresses)
        config = _CONFIG.replace("LISTEN", listen).replace("LATENCY", str(LATENCY))
        (nginx.folder / "nginx.conf").write_text(config.replace("TOKEN", TOKEN))
        command = [NGINX, "-p", nginx.folder, "-c", "nginx.conf", "-e", "stderr"]
        nginx.launch(command, (nginx.folder / "nginx.pid").exists)
        yield Upstream(nginx.folder, addresses)
