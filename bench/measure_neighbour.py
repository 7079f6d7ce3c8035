"""What one tenant feels of another's very large pages, and of its many watchers."""

import asyncio
import contextlib
import json
import statistics
import time
from collections.abc import Callable

import grpc
from calls import Caller, connect, idle_reports, latency, p99, time_reports
from pagewarden.v1 import query_pb2 as pb
from table import Row, times_at_most

from bench import Bench, check, tenants

PAGES = 3
AT_ONCE = 2  # Of the scans of large pages.
SECONDS = 15
SMALL_PAGES = 20
WATCHERS_PER_CONNECTION = 100


def _record(number: int) -> str:
    return f'{{"id":{number},"stars":{number % 977},"team":"t{number % 50}","size":{number % 13}}}'


def _aggregates(records: int) -> list[tuple[pb.Aggregate, object]]:
    """Five over all records and five by team, each with its result."""
    functions: dict[pb.AggregateFunction.ValueType, Callable[[list[int]], int]] = {
        pb.AGGREGATE_FUNCTION_COUNT: len,
        pb.AGGREGATE_FUNCTION_SUM: sum,
        pb.AGGREGATE_FUNCTION_MIN: min,
        pb.AGGREGATE_FUNCTION_MAX: max,
        pb.AGGREGATE_FUNCTION_COUNT_DISTINCT: lambda values: len(set(values)),
    }
    stars = [number % 977 for number in range(records)]
    teams = {f"t{team}": [n % 13 for n in range(team, records, 50)] for team in range(50)}
    aggregates: list[tuple[pb.Aggregate, object]] = []
    for function, compute in functions.items():
        by_team = {team: compute(sizes) for team, sizes in teams.items()}
        aggregates += [
            (pb.Aggregate(function=function, field="stars"), compute(stars)),
            (pb.Aggregate(function=function, field="size", group_by="team"), by_team),
        ]
    return aggregates


async def _scan_until(
    caller: Caller, aggregates: list[tuple[pb.Aggregate, object]], deadline: float
) -> int:
    """Returns how many pages it read."""
    asked, expected = zip(*aggregates)
    pages = 0
    while not pages or time.monotonic() < deadline:
        scan = await caller.start("large", PAGES, background=True, aggregates=asked)
        while not (report := await caller.report(scan.scan_id)).status.HasField("stop"):
            await asyncio.sleep(0.05)
        results = tuple(
            json.loads(result.value)
            if result.value
            else {k: int(v) for k, v in result.groups.items()}
            for result in report.aggregates
        )
        check(report.status.exhaustive, report.status.claim)
        check(results == expected, "the aggregates differ")
        pages += PAGES
    return pages


async def _beside_large_pages(bench: Bench) -> list[Row]:
    records = min(200_000, bench.scaled(200_000, least=50))
    aggregates = _aggregates(PAGES * records)
    with (
        bench.upstream.large_pages(PAGES, records, _record) as size,
        bench.serve(principals=tenants("quiet", "loud")) as server,
    ):
        async with (
            connect(server.address, "quiet") as quiet,
            connect(server.address, "loud") as loud,
        ):
            scan_id, idle = await idle_reports(quiet, bench.scaled(1000, least=20))
            began = time.monotonic()
            deadline = began + SECONDS * bench.scale
            scans = asyncio.gather(
                *(_scan_until(loud, aggregates, deadline) for _ in range(AT_ONCE))
            )
            latencies = list((await time_reports(quiet, scan_id, until=scans)).values())
            rate = sum(scans.result()) * records / (time.monotonic() - began)
    busy = p99(latencies)
    return [
        times_at_most(
            10,
            f"`Report`'s p99 beside a tenant that reads {records:,}-record pages with "
            f"{len(aggregates)} aggregates, against idle",
            busy / idle,
            f"{1e3 * busy:.1f} ms of {len(latencies):,} calls, against {1e3 * idle:.1f} ms",
        ),
        Row(
            f"That tenant's speed, in pages of {size / 1e6:.1f} MB", f"{rate:,.0f} records a second"
        ),
    ]


async def _watch(caller: Caller, scan_id: str, admitted: asyncio.Queue[bool]) -> None:
    """A watcher is refused at once, or else is told of the scan's stop."""
    last = None
    try:
        async for status in caller.watch(scan_id):
            if last is None:
                admitted.put_nowait(True)
            last = status
    except grpc.aio.AioRpcError as error:
        if last is not None or error.code() != grpc.StatusCode.RESOURCE_EXHAUSTED:
            raise
        admitted.put_nowait(False)
    else:
        check(last is not None and last.HasField("stop"), "a watch ended before its scan")


async def _small_scan(bench: Bench, caller: Caller) -> float:
    """The median seconds of as many as fit in a few seconds."""
    deadline, times = time.monotonic() + 3 * bench.scale, list[float]()
    while len(times) < 3 or time.monotonic() < deadline:
        times.append(await latency(caller.read_scan("items", SMALL_PAGES)))
    return statistics.median(times)


async def _beside_watchers(bench: Bench) -> list[Row]:
    watchers = bench.scaled(2000)
    async with contextlib.AsyncExitStack() as stack:
        server = stack.enter_context(bench.serve(principals=tenants("quiet", "loud")))
        quiet = await stack.enter_async_context(connect(server.address, "quiet"))
        alone = await _small_scan(bench, quiet)
        answers, scan_ids = asyncio.Queue[bool](), []
        async with asyncio.TaskGroup() as watches:
            for number in range(watchers):
                if number % WATCHERS_PER_CONNECTION == 0:
                    loud = await stack.enter_async_context(connect(server.address, "loud"))
                scan_ids.append((await loud.start("items", 1, background=False)).scan_id)
                watches.create_task(_watch(loud, scan_ids[-1], answers))
            admitted = sum([await answers.get() for _ in range(watchers)])
            beside = await _small_scan(bench, quiet)
            await asyncio.gather(*map(loud.cancel, scan_ids))
    return [
        Row(
            f"A scan of {SMALL_PAGES} pages beside {watchers:,} watchers, against idle",
            f"{beside / alone:.2f} times ({1e3 * beside:.1f} ms against {1e3 * alone:.1f} ms; "
            f"{watchers - admitted:,} watchers were refused)",
        )
    ]


async def measure(bench: Bench) -> list[Row]:
    bench.upstream.provide(SMALL_PAGES)
    return await _beside_large_pages(bench) + await _beside_watchers(bench)
