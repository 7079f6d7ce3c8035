"""A made-up API for the tutorial and the recipes, on 127.0.0.1. It takes the token "practice".

usage: python3 practice_server.py [PORT]

Under /api/v1 it imitates a few lists of a Gitea server, and under /v1 an ordinary REST API.
POST /grant opens the one repository that is denied, and POST /next-day edits the projects.
Nothing is saved, so a restart undoes every change.
"""

import json
import sys
from datetime import datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

REPOS = {
    "acme": ["api", "billing", "docs", "vault", "web"],
    "labs": ["models", "notebooks", "sandbox"],
    "ops": ["alerts", "deploy", "dns", "runbooks"],
}
UNPROTECTED = {"docs", "sandbox", "vault"}
SEARCH_CAP = 1000


def project(number):
    state = "archived" if number % 70 == 0 else "active"
    return {"id": number, "name": f"project-{number}", "state": state, "stars": number * 37 % 500}


def ticket(number):
    created = datetime.fromisoformat("2024-01-01") + timedelta(hours=number)
    return {"id": number, "created_at": f"{created.isoformat()}Z"}


denied = {"vault"}
projects = {number: project(number) for number in range(1, 231)}
tickets = [ticket(number) for number in range(1, 4201)]


def numbered_page(records, query):
    size = int(query.get("limit", 30))
    start = (int(query.get("page", 1)) - 1) * size
    return 200, records[start : start + size], {"X-Total-Count": len(records)}


def cursor_page(records, query, **more):
    after = int(query.get("cursor", "after-0").removeprefix("after-"))
    rest = [record for record in records if record["id"] > after]
    page = rest[: min(int(query.get("limit", 20)), 100)]
    cursor = f"after-{page[-1]['id']}" if len(page) < len(rest) else None
    return 200, {"data": page, "next_cursor": cursor, **more}, {}


def search(query):
    first, last = query.get("created_after", "0"), query.get("created_before", "9")
    found = [ticket for ticket in tickets if first <= ticket["created_at"] <= last]
    return cursor_page(found[:SEARCH_CAP], query, total=len(found))


def answer(method, path, query):
    """Returns a status, a body and headers."""
    match method, *path.strip("/").split("/"):
        case "GET", "api", "v1", "user", "orgs":
            return numbered_page([{"id": org, "username": org} for org in REPOS], query)
        case "GET", "api", "v1", "orgs", org, "repos" if org in REPOS:
            repos = [
                {"id": f"{org}/{name}", "name": name, "owner": {"login": org}, "updated_at": "2024"}
                for name in REPOS[org]
            ]
            return numbered_page(repos, query)
        case "GET", "api", "v1", "repos", _, name, "branch_protections":
            if name in denied:
                return 403, {"message": "only an administrator may see these"}, {}
            rule = {"rule_name": "main", "updated_at": "2024"}
            return 200, [] if name in UNPROTECTED else [rule], {}
        case "GET", "v1", "projects":
            return cursor_page(list(projects.values()), query)
        case "GET", "v1", "projects", number if int(number) in projects:
            return 200, projects[int(number)], {}
        case "DELETE", "v1", "projects", number:
            projects.pop(int(number), None)
        case "GET", "v1", "tickets":
            return search(query)
        case "POST", "grant":
            denied.clear()
        case "POST", "next-day":
            projects[7]["state"] = "archived"
            projects.pop(9, None)
            projects[231] = project(231)
        case _:
            return 404, {"message": "the practice server has no such thing"}, {}
    return 200, None, {}


class Handler(BaseHTTPRequestHandler):
    def respond(self):
        url = urlsplit(self.path)
        if "/v1/" in url.path and self.headers["Authorization"] != "Bearer practice":
            status, body, headers = 401, {"message": "the token is missing or wrong"}, {}
        else:
            try:
                status, body, headers = answer(self.command, url.path, dict(parse_qsl(url.query)))
            except ValueError:
                status, body, headers = 400, {"message": "expected a number"}, {}
        data = b"" if body is None else json.dumps(body, separators=(",", ":")).encode() + b"\n"
        self.send_response(status)
        headers |= {"Content-Type": "application/json", "Content-Length": len(data)}
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_DELETE = respond


class Server(ThreadingHTTPServer):
    request_queue_size = 64


if __name__ == "__main__":
    with Server(("127.0.0.1", int(sys.argv[1]) if sys.argv[1:] else 7400), Handler) as server:
        print(f"The practice API is at http://127.0.0.1:{server.server_port}", flush=True)
        try:
            server.serve_forever()
        except KeyboardInterrupt:
            pass
