"""Round trips to Redis for a page on demand, and what they cost when Redis is far away."""

import asyncio
import statistics

from calls import Caller, connect, latency
from harness.redis_proxy import RedisProxy, Sent
from nginx import RECORDS_PER_PAGE
from table import Row

from bench import Bench, check

DISTANCE = 0.002
# Seconds between calls, and how many pages to count: a program, a slow one, and a model.
CALLERS = (0, 300), (0.2, 25), (3, 5)
IDLE_SECONDS = 2  # Long enough for an idle replica to send each of its commands.


async def _sent_for(caller: Caller, proxy: RedisProxy, pages: int, pause: float) -> list[Sent]:
    """For the middle of a scan: its first page and its last belong to its start and its stop."""
    ref = (await caller.start("items", pages + 2, background=False)).next_ref
    ids, marks = [], []
    while ref:
        marks.append(len(proxy.sent))
        reply = await caller.next_page(ref)
        check(len(reply.records) == RECORDS_PER_PAGE, "a reply was not one page")
        ids += [int(record.id) for record in reply.records]
        if ref := reply.next_ref:
            await asyncio.sleep(pause)
    whole = ids == list(range((pages + 2) * RECORDS_PER_PAGE, 0, -1))
    check(reply.status.exhaustive and whole, reply.status.claim)
    return list(proxy.sent[marks[1] : marks[-1]])


async def _pages_a_second(bench: Bench, caller: Caller, pages: int) -> float:
    times = [await latency(caller.read_scan("items", pages)) for _ in range(bench.runs)]
    return pages / statistics.median(times)


async def measure(bench: Bench) -> list[Row]:
    pages, shorter = bench.scaled(300), min(1, bench.scale)
    bench.upstream.provide(pages + 2)
    rows = []
    with bench.serve_through_proxy(DISTANCE) as (server, proxy):
        async with connect(server.address) as caller:
            await asyncio.sleep(IDLE_SECONDS * shorter)
            upkeep = {command.kind for command in proxy.sent}
            await caller.read_scan("items", 2)  # Loads the scripts.
            for pause, most in CALLERS:
                counted = bench.scaled(most)
                sent = await _sent_for(caller, proxy, counted, pause * shorter)
                own = [command for command in sent if command.kind not in upkeep]
                trips = len({command.trip for command in own}) / counted
                calling = f"after {pause * shorter:g} s" if pause else "at once"
                rows.append(
                    Row(
                        f"Redis round trips for a page on demand, the next call coming {calling}",
                        f"{trips:.2f} ({len(own) / counted:.2f} commands)",
                        "at most 3",
                        0 < trips <= 3,
                    )
                )
            far = await _pages_a_second(bench, caller, pages)
        distance = proxy.round_trip()
    with bench.serve() as server:
        async with connect(server.address) as caller:
            near = await _pages_a_second(bench, caller, pages)
    return [
        *rows,
        Row(
            f"Pages a second on demand, with Redis {1e3 * DISTANCE:g} ms away",
            f"{far:.0f} (a `PING` takes {1e3 * distance:.1f} ms), against {near:.0f} on loopback",
        ),
    ]
