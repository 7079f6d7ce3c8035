"""Callers that hang up or read slowly. Each takes a rig, and abandons the scan that it starts."""

import contextlib
import json
import random
import socket
import subprocess
import time

import grpc
from harness import api
from harness.caller import Caller
from harness.service import binary
from saboteur import reset

BUDGET = {"max_pages": 100, "max_records": 1000, "max_duration": "20s"}
SLOW = {"size": 100, "latency": 0.3}
LARGE = {"size": 900, "page_size": 100}  # One reply of it is more than a socket's buffers hold.


@contextlib.contextmanager
def _scan(rig, collection, background=False):
    with rig.collection(**collection) as truth:
        yield rig.callers[0].StartScan(
            query=truth.plan.query(), budget=BUDGET, background=background
        )


def _pause():
    time.sleep(random.uniform(0, 1))


def _request(method, path, body=None):
    content = json.dumps(body) if body else ""
    headers = "Host: localhost\r\nContent-Type: application/json\r\nConnection: close\r\n"
    return f"{method} {path} HTTP/1.1\r\n{headers}Content-Length: {len(content)}\r\n\r\n{content}"


@contextlib.contextmanager
def _sent(rig, request):
    with socket.socket() as connection:
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2048)
        connection.settimeout(60)
        connection.connect(rig.http_address)
        connection.sendall(request.encode())
        yield connection
        if random.random() < 0.5:
            reset(connection)


def _sip(connection):
    for _ in range(random.randint(3, 20)):
        connection.recv(100)
        _pause()


def hang_up_on_grpc(rig):
    path, method = api.methods()["NextPage"]
    options = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]
    with _scan(rig, SLOW) as scan, grpc.insecure_channel(rig.service.address, options) as channel:
        request = api.message_class(method.input_type)(ref=scan.next_ref, min_records=100)
        call = channel.unary_unary(path).future(request.SerializeToString())
        _pause()
        call.cancel()


def die_on_grpc(rig):
    with rig.collection(**SLOW) as truth:
        command = [binary(), "scan", "cursor", f"tag={truth.plan.tag}", "--max-duration", "20s"]
        command += ["--server", rig.service.address]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as cli:
            _pause()
            cli.kill()


def hang_up_on_http(rig):
    with _scan(rig, SLOW) as scan:
        request = _request("POST", "/v1/pages", {"ref": scan.next_ref, "min_records": 100})
        with _sent(rig, request):
            _pause()


def hang_up_on_mcp(rig):
    with _scan(rig, SLOW) as scan:
        params = {"name": "next_page", "arguments": {"ref": scan.next_ref, "min_records": 100}}
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        request = _request("POST", "/mcp", message)
        with _sent(rig, request.replace("\r\n", "\r\nMCP-Protocol-Version: 2025-11-25\r\n", 1)):
            _pause()


def hang_up_within_a_request(rig):
    request = _request("POST", "/v1/scans", {"purpose": "x" * 200})
    with _sent(rig, request[: random.randrange(len(request))]):
        _pause()


def watch_slowly_on_grpc(rig):
    with (
        _scan(rig, SLOW, background=True) as scan,
        contextlib.closing(Caller(rig.service.address)) as caller,
    ):
        for _ in zip(
            range(random.randint(1, 4)), caller.replies("WatchScan", scan_id=scan.scan_id)
        ):
            time.sleep(2)


def watch_slowly_on_http(rig):
    with (
        _scan(rig, SLOW, background=True) as scan,
        _sent(rig, _request("GET", f"/v1/scans/{scan.scan_id}/watch")) as connection,
    ):
        _sip(connection)


def read_slowly_on_http(rig):
    with _scan(rig, LARGE) as scan:
        body = {"ref": scan.next_ref, "min_records": 900, "max_bytes": 3_500_000}
        with _sent(rig, _request("POST", "/v1/pages", body)) as connection:
            _sip(connection)


ALL = [
    hang_up_on_grpc,
    die_on_grpc,
    hang_up_on_http,
    hang_up_on_mcp,
    hang_up_within_a_request,
    watch_slowly_on_grpc,
    watch_slowly_on_http,
    read_slowly_on_http,
]
