"""Peak memory when more is offered than fits: large pages, and uploads that never finish."""

import asyncio
import contextlib
import socket
import time

from calls import connect, start_in_background
from harness.service import token_of
from nginx import project
from table import Row, megabytes_under

from bench import Bench, check, tenants

PAGES = 2
RECORDS = 32_000  # 10 MB.
UPLOAD = 3_900_000  # Just within the limit on a request's body.


async def _large_pages(bench: Bench) -> list[Row]:
    scans, records = bench.scaled(150), min(RECORDS, bench.scaled(10 * RECORDS))
    with bench.upstream.large_pages(PAGES, records, project) as size, bench.serve() as server:
        async with connect(server.address) as caller:
            began = time.monotonic()
            await start_in_background(caller, "large", PAGES, scans, at_once=scans)
            await caller.wait_for_scans("large")
            seconds = time.monotonic() - began
            await caller.whole_scans("large", scans, PAGES * records)
        memory = server.peak_memory()
    return [
        megabytes_under(700, f"Peak memory for {scans} scans of {size / 1e6:.0f} MB pages", memory),
        Row(f"Time for their {scans * PAGES} pages", f"{seconds:.1f} s"),
    ]


async def _stall(address: str, body: bytes, stack: contextlib.ExitStack) -> None:
    """Sends all but a byte of a request with no token, or as much as the service takes."""
    host, port = address.rsplit(":", 1)
    head = (
        f"POST /v1/scans HTTP/1.1\r\nHost: {address}\r\nContent-Type: application/json\r\n"
        f"Content-Length: {len(body) + 1}\r\n\r\n"
    )
    loop = asyncio.get_running_loop()
    connection = stack.enter_context(socket.socket())
    connection.setblocking(False)
    with contextlib.suppress(ConnectionError, TimeoutError):
        async with asyncio.timeout(5):
            await loop.sock_connect(connection, (host, int(port)))
            await loop.sock_sendall(connection, head.encode())
            await loop.sock_sendall(connection, body)


async def _stalled_uploads(bench: Bench) -> list[Row]:
    uploads, body = bench.scaled(300), b" " * UPLOAD
    with (
        bench.serve(http_listen="127.0.0.1:0", principals=tenants("honest")) as server,
        contextlib.ExitStack() as stack,
    ):
        before, address = server.peak_memory(), server.replica.http_address
        await asyncio.gather(*(_stall(address, body, stack) for _ in range(uploads)))
        await asyncio.sleep(min(1, bench.scale))
        request = {"query": {"source": "tiny"}}
        reply = server.replica.fetch("/v1/scans", body=request, token=token_of("honest"))
        check(reply.status == 200, f"a caller among the uploads got {reply.status}: {reply.text}")
        memory = server.peak_memory()
    return [
        Row(
            f"Peak memory with {uploads} stalled uploads of {UPLOAD / 1e6:g} MB and no token",
            f"{memory / 1e6:.0f} MB, from {before / 1e6:.0f} MB",
        )
    ]


async def measure(bench: Bench) -> list[Row]:
    return await _large_pages(bench) + await _stalled_uploads(bench)
