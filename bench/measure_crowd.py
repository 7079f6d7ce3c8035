"""Thousands of background scans at once, on an upstream that takes seconds for each page."""

import asyncio
import bisect
import resource

from calls import Caller, connect, idle_reports, p99, start_in_background, time_reports
from nginx import PORTS, RECORDS_PER_PAGE
from table import Row, megabytes_under, times_at_most

from bench import Bench, Server, cpu_seconds, tenants

SCANS = 20_000
PAGES = 5  # Long enough for the last scan to start before the first ends. Redis keeps them all.
SPARE_DESCRIPTORS = 1200  # libcurl takes two for each 64 connections, and keeps some that are idle.
SOURCES = [f"slow{port}" for port in range(PORTS)]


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


async def _checked_spans(caller: Caller, each: int, pages: int) -> Spans:
    spans = []
    for source in SOURCES:
        for scan in await caller.whole_scans(source, each, pages * RECORDS_PER_PAGE):
            start = scan.start_time.ToNanoseconds() / 1e9
            spans.append((start, start + scan.status.progress.elapsed.ToNanoseconds() / 1e9))
    return Spans(spans)


async def _wait_for_all(caller: Caller) -> None:
    for source in reversed(SOURCES):
        await caller.wait_for_scans(source)


async def _count_threads(server: Server, counts: list[int]) -> None:
    while True:
        counts.append(server.service.num_threads())
        await asyncio.sleep(0.05)


async def measure(bench: Bench) -> list[Row]:
    descriptors, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = bench.scaled(SCANS, least=PORTS)
    each = min(wanted, descriptors - SPARE_DESCRIPTORS) // PORTS
    scans, pages = each * PORTS, min(PAGES, bench.scaled(10 * PAGES))
    delay = min(10, bench.scaled(10, least=1))
    bench.upstream.provide(pages)
    sources = bench.upstream.sources() | {
        name: bench.upstream.source(f"slow/{delay}", port) for port, name in enumerate(SOURCES)
    }
    principals = tenants("crowd", max_open_scans=wanted + 1)
    with bench.serve(sources=sources, principals=principals) as server:
        async with (
            connect(server.address, "crowd") as starter,
            connect(server.address, "crowd") as reporter,
        ):
            scan_id, idle_p99 = await idle_reports(reporter, bench.scaled(1000, least=20))
            threads: list[int] = []
            counting = asyncio.create_task(_count_threads(server, threads))
            processes = server.service, server.redis
            before = [cpu_seconds(process) for process in processes]
            for source in SOURCES:
                await start_in_background(starter, source, pages, each, at_once=256)
            busy = await time_reports(reporter, scan_id, until=_wait_for_all(starter))
            counting.cancel()
            service, redis = (
                1e6 * (cpu_seconds(p) - b) / (scans * pages) for p, b in zip(processes, before)
            )
            memory = server.peak_memory()
            spans = await _checked_spans(starter, each, pages)

    most = spans.most_open()
    crowded = [took for sent, took in busy.items() if spans.open_at(sent) >= 0.9 * most]
    busy_p99 = p99(crowded)
    limit = f" (as many as {descriptors:,} descriptors allow)" if scans + PORTS <= wanted else ""
    return [
        Row(
            f"{scans:,} background scans{limit} of {pages} pages, at {delay} s a page",
            f"{most:,} open at once; all done in {spans.seconds:.1f} s",
            "all open at once",
            most == scans,
        ),
        megabytes_under(600, "The service's peak memory with them", memory),
        Row("Its threads", str(max(threads)), "under 32", max(threads) < 32),
        Row(
            "CPU for each of their pages, all work included",
            f"{service:.0f} µs in the service; {redis:.0f} µs in Redis",
        ),
        times_at_most(
            5,
            "`Report`'s p99 while nine tenths are open, against idle",
            busy_p99 / idle_p99,
            f"{1e3 * busy_p99:.1f} ms of {len(crowded):,} calls, against {1e3 * idle_p99:.1f} ms",
        ),
    ]
