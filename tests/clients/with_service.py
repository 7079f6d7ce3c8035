"""Runs a command against a real service and a sample upstream. See scenarios.md.

usage: PAGEWARDEN=build/pagewarden with_service.py COMMAND...
"""

import contextlib
import json
import os
import secrets
import signal
import socket
import socketserver
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

PROJECTS = [
    {"id": n, "name": f"project-{n}", "state": "archived" if n % 5 == 0 else "active"}
    for n in range(1, 26)
]
NUMBERS = [{"id": n, "value": n} for n in (2**53 + 1, 2**64 + 1, -(2**63) - 1)]
REPOS = [
    {"id": n, "org": org, "name": name}
    for n, (org, name) in enumerate(
        [("acme", "api"), ("acme", "web"), ("acme", "vault"), ("labs", "demo")], start=1
    )
]


def records_at(path: str) -> list[dict[str, object]]:
    match path.split("/")[1:]:
        case ["numbers"]:
            return NUMBERS
        case ["orgs"]:
            return [{"id": 1, "login": "acme"}, {"id": 2, "login": "labs"}]
        case ["orgs", org, "repos"]:
            return [repo for repo in REPOS if repo["org"] == org]
        case ["repos", _, repo, "protections"]:
            return [{"id": 1, "branch": "main"}] if repo == "api" else []
        case ["repos", _, repo, "hooks"]:
            return [{"id": n, "name": f"{repo}-{n}"} for n in (1, 2)]
        case _:
            return PROJECTS


class Relay(socketserver.ThreadingTCPServer):
    """Forwards connections to the service, until told to cut them."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Forward)
        self.service_port = 0
        self.connections = set()
        self.cuts = {}

    def cut_once(self, key):
        """Returns how many connections the first call with this key cut."""
        if key not in self.cuts:
            connections = list(self.connections)
            self.cuts[key] = len(connections)
            hang_up(*connections)
        return self.cuts[key]


class Forward(socketserver.BaseRequestHandler):
    def handle(self):
        self.server.connections.add(self.request)
        with socket.create_connection(("127.0.0.1", self.server.service_port)) as service:
            replies = threading.Thread(target=copy, args=(service, self.request), daemon=True)
            replies.start()
            copy(self.request, service)
            replies.join()
        self.server.connections.discard(self.request)


def copy(source, target):
    with contextlib.suppress(OSError):
        target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while data := source.recv(65536):
            target.sendall(data)
    hang_up(source, target)


def hang_up(*connections):
    for connection in connections:
        with contextlib.suppress(OSError):
            connection.shutdown(socket.SHUT_RDWR)


class Upstream(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        if url.path == "/repos/acme/vault/protections" and self.denies(query.get("key")):
            self.answer(403, {"message": "Forbidden"})
            return
        if url.path == "/throttling" and "cursor" in query and self.denies(query["key"]):
            self.answer(429, {"message": "Slow down"})
            return
        records = records_at(url.path)
        if url.path == "/personal":
            records = [{"id": self.headers["Authorization"].removeprefix("Bearer ")}]
        if "state" in query:
            records = [record for record in records if record["state"] == query["state"]]
        start = int(query.get("cursor", "from-0").removeprefix("from-"))
        end = start + int(query["limit"])
        page = records[start:end]
        if url.path == "/slow":
            time.sleep(0.2)
        if url.path == "/cut" and start > 0:
            # The caller's NextPage is waiting for this page, so the cut always hits a call.
            cuts = self.server.relay.cut_once(query["key"])
            page = [{**record, "cuts": cuts} for record in page]
        cursor = f"from-{end}" if end < len(records) else None
        self.answer(200, {"data": page, "next": cursor})

    def denies(self, key: str | None) -> bool:
        """Once for each key, so that a retry or a resume gets through."""
        if key is None or key in self.server.denied_keys:
            return False
        self.server.denied_keys.add(key)
        return True

    def answer(self, status: int, value: object) -> None:
        body = json.dumps(value).encode()
        with contextlib.suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


def configuration(upstream_port):
    def source(name, path=None, **settings):
        return name, {
            "description": f"Sample records: {name}",
            "url": f"http://127.0.0.1:{upstream_port}/{path or name}",
            "records": "/data",
            "page_size": {"to": "limit", "default": 10, "max": 100},
            "pagination": {"style": "cursor", "next": "/next", "to": "cursor"},
            "consistency": "stable",
            **settings,
        }

    def principal(name, **settings):
        token = {"env": f"PAGEWARDEN_TEST_{name.upper()}_TOKEN"}
        return name, {"tenant": "acme", "token": token, **settings}

    org = {"org": {"required": True}}
    repo = org | {"repo": {"required": True}}
    in_org = {"orgs": {"org": "/login"}}
    in_repo = {"repos": {"org": "/org", "repo": "/name"}}
    return {
        "listen": "127.0.0.1:0",
        "principals": dict(
            [
                principal("agent"),
                principal("approver", roles=["approver"]),
                principal("limited", quota={"requests": 1, "per": "1h"}),
            ]
        ),
        "sources": dict(
            [
                source("projects", params={"state": {"one_of": ["active", "archived"]}}),
                source("unproven", consistency="none", params={"owner": {}}),
                source("numbers"),
                source("tagged", params={"tags": {"type": "list"}, "owner": {}}),
                source("slow"),
                source("cut", params={"key": {"required": True}}),
                source("throttling", params={"key": {"required": True}}, retry={"backoff": "10ms"}),
                source("personal", auth="caller"),
                source("shared", "personal", auth="caller"),
                source("orgs"),
                source("repos", "orgs/{org}/repos", parents=in_org, params=org),
                source("hooks", "repos/{org}/{repo}/hooks", parents=in_repo, params=repo),
                source(
                    "protections",
                    "repos/{org}/{repo}/protections",
                    parents=in_repo,
                    params=repo | {"key": {}},
                ),
            ]
        ),
    }


def make_certificates(folder):
    def issue(name, *options):
        command = "openssl req -x509 -nodes -days 2 -newkey ec -pkeyopt ec_paramgen_curve:P-256"
        names = f"-subj /CN={name} -keyout {name}.key -out {name}.pem"
        subprocess.run(
            [*command.split(), *names.split(), *options],
            cwd=folder,
            check=True,
            capture_output=True,
        )

    issue("ca")
    issue(
        "server",
        *("-CA", "ca.pem", "-CAkey", "ca.key"),
        *("-addext", "basicConstraints=CA:FALSE"),
        *("-addext", "subjectAltName=DNS:localhost,IP:127.0.0.1"),
    )


def wait_for_port(service, log):
    deadline = time.monotonic() + 60
    while service.poll() is None and time.monotonic() < deadline:
        for line in log.read_text().splitlines():
            with contextlib.suppress(ValueError):
                entry = json.loads(line)
                if "listening" in entry.values():
                    return int(entry["grpc"].rpartition(":")[2])
        time.sleep(0.02)
    sys.exit(f"The service did not start:\n{log.read_text()}")


def serve(server, stack):
    """Returns the port."""
    stack.enter_context(server)
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    stack.callback(server.shutdown)
    return server.server_address[1]


def start(command, stack, **options):
    def stop():
        process.terminate()
        try:
            process.wait(20)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()

    process = subprocess.Popen(command, **options)
    stack.callback(stop)
    return process


def start_service(path, config, stack, env):
    """Returns the port. Fails the run if the service ends before it is told to."""

    def check_still_running():
        if service.poll() is not None:
            sys.exit(f"The service ended with {service.returncode}:\n{log.read_text()}")

    path.write_text(json.dumps(config, indent=2))
    log = path.with_suffix(".log")
    output = stack.enter_context(log.open("w"))
    serving = [env["PAGEWARDEN"], "serve", "--config", path]
    service = start(serving, stack, env=env, stdout=output, stderr=output)
    port = wait_for_port(service, log)
    stack.callback(check_still_running)
    return port


def closed_port(stack):
    """Bound, so that nothing else gets it, and not listening."""
    holder = stack.enter_context(socket.socket())
    holder.bind(("127.0.0.1", 0))
    return holder.getsockname()[1]


def run(command, stack):
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="pagewarden-")))
    make_certificates(folder)
    relay = Relay()
    upstream = ThreadingHTTPServer(("127.0.0.1", 0), Upstream)
    upstream.relay = relay
    upstream.denied_keys = set()
    plain = configuration(serve(upstream, stack))
    secure = plain | {"tls": {"cert_file": "server.pem", "key_file": "server.key"}}

    env = dict(os.environ)
    for name in ("AGENT", "APPROVER", "LIMITED"):
        env[f"PAGEWARDEN_TEST_{name}_TOKEN"] = secrets.token_hex(16)
    relay.service_port = start_service(folder / "secure.yaml", secure, stack, env)
    plain_port = start_service(folder / "plain.yaml", plain, stack, env)
    env["PAGEWARDEN_TEST_PLAIN_ADDRESS"] = f"127.0.0.1:{plain_port}"
    env["PAGEWARDEN_TEST_CLOSED_ADDRESS"] = f"127.0.0.1:{closed_port(stack)}"
    env["PAGEWARDEN_TEST_ADDRESS"] = f"localhost:{relay.service_port}"
    env["PAGEWARDEN_TEST_RELAY_ADDRESS"] = f"localhost:{serve(relay, stack)}"
    env["PAGEWARDEN_TEST_CA_FILE"] = str(folder / "ca.pem")

    code = start(command, stack, env=env).wait()
    return code if code >= 0 else 128 - code


def main():
    if len(sys.argv) < 2 or "PAGEWARDEN" not in os.environ:
        sys.exit(__doc__)
    # Unwinding stops the service and its Redis.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))
    with contextlib.ExitStack() as stack:
        return run(sys.argv[1:], stack)


if __name__ == "__main__":
    sys.exit(main())
