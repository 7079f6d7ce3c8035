"""Thousands of background scans at once, on an upstream that takes a second for each page."""

import asyncio
import bisect
import math
import time

from calls import Caller, connect, latency, start_in_background
from nginx import RECORDS_PER_PAGE
from table import Row, megabytes_under, times_at_most

from bench import Bench, Server, check

PAGES = 8  # Long enough for the last scan to start before the first ends. Redis keeps them all.
INTERVAL = 0.005


class Spans:
    """When the scans were open, by the service's own account."""

    def __init__(self, spans: list[tuple[float, float]]) -> None:
        self._starts = sorted(start for start, _ in spans)
        self._ends = sorted(end for _, end in spans)
        self.seconds = self._ends[-1] - self._starts[0]

    def open_at(self, moment: float) -> int:
        return bisect.bisect(self._starts, moment) - bisect.bisect(self._ends, moment)

    def most_open(self) -> int:
        return max(map(self.open_at, self._starts))


async def _checked_spans(caller: Caller, scans: int, pages: int) -> Spans:
    spans = []
    async for scan in caller.every_scan("slow"):
        progress = scan.status.progress
        whole = progress.records_inspected == pages * RECORDS_PER_PAGE
        check(scan.status.exhaustive and whole, scan.status.claim)
        start = scan.start_time.ToNanoseconds() / 1e9
        spans.append((start, start + progress.elapsed.ToNanoseconds() / 1e9))
    check(len(spans) == scans, f"{len(spans)} of {scans} scans are listed")
    return Spans(spans)


async def _time_reports(
    caller: Caller, scan_id: str, until: asyncio.Task[None]
) -> dict[float, float]:
    """Latencies by when the call was sent. No call waits for another, so a stall counts in full."""
    calls = {}
    while not until.done():
        calls[time.time()] = asyncio.create_task(latency(caller.report(scan_id)))
        await asyncio.sleep(INTERVAL)
    await until
    return {sent: await call for sent, call in calls.items()}


async def _count_threads(server: Server, counts: list[int]) -> None:
    while True:
        counts.append(server.service.num_threads())
        await asyncio.sleep(0.05)


def _p99(latencies: list[float]) -> float:
    return sorted(latencies)[math.ceil(0.99 * len(latencies)) - 1] if latencies else math.nan


async def measure(bench: Bench) -> list[Row]:
    scans, pages = bench.scaled(5000), min(PAGES, bench.scaled(10 * PAGES))
    bench.upstream.provide(pages)
    with bench.serve() as server:
        async with connect(server.address) as starter, connect(server.address) as reporter:
            watched = await reporter.start("items", pages, background=False)
            await reporter.next_page(watched.next_ref)
            pause = asyncio.create_task(asyncio.sleep(INTERVAL * bench.scaled(1000, least=20)))
            idle = await _time_reports(reporter, watched.scan_id, until=pause)

            threads: list[int] = []
            counting = asyncio.create_task(_count_threads(server, threads))
            await start_in_background(starter, "slow", pages, scans, at_once=256)
            ending = asyncio.create_task(starter.wait_for_scans("slow"))
            busy = await _time_reports(reporter, watched.scan_id, until=ending)
            counting.cancel()
            memory = server.peak_memory()
            spans = await _checked_spans(starter, scans, pages)

    most = spans.most_open()
    crowded = [took for sent, took in busy.items() if spans.open_at(sent) >= 0.9 * most]
    busy_p99, idle_p99 = _p99(crowded), _p99(list(idle.values()))
    return [
        Row(
            f"{scans:,} background scans of {pages} pages, at 1 s a page",
            f"{most:,} open at once; all done in {spans.seconds:.1f} s",
            "all open at once",
            most == scans,
        ),
        megabytes_under(400, "The service's peak memory with them", memory),
        Row("Its threads", str(max(threads)), "under 32", max(threads) < 32),
        times_at_most(
            5,
            "`Report`'s p99 while nine tenths are open, against idle",
            busy_p99 / idle_p99,
            f"{1e3 * busy_p99:.1f} ms of {len(crowded):,} calls, against {1e3 * idle_p99:.1f} ms",
        ),
    ]
