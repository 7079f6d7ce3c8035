"""What each kind of work costs Redis, for working out how many replicas one Redis can serve."""

import asyncio
import contextlib
import dataclasses
from collections.abc import Awaitable

from calls import Caller, connect, start_in_background
from harness.redis_proxy import RedisProxy
from nginx import RECORDS_PER_PAGE
from table import Row

from bench import Bench, Server, check

CALLERS = 32


@dataclasses.dataclass
class Cost:
    cpu: float
    sent: float
    run: float  # With the commands that scripts run.
    bytes_sent: float

    def less(self, other: "Cost", divisor: float = 1) -> "Cost":
        pairs = zip(dataclasses.astuple(self), dataclasses.astuple(other))
        return Cost(*((mine - theirs) / divisor for mine, theirs in pairs))

    def row(self, what: str) -> Row:
        return Row(
            f"Redis's work for {what}",
            f"{1e6 * self.cpu:.0f} µs of CPU; {self.sent:.1f} commands of "
            f"{self.bytes_sent / 1000:.1f} KB in all, which run {self.run:.1f}",
        )


async def _cost(server: Server, proxy: RedisProxy, work: Awaitable[object], units: float) -> Cost:
    def so_far() -> Cost:
        sent, info = list(proxy.sent), server.store.info()
        cpu = float(info["used_cpu_sys"]) + float(info["used_cpu_user"])
        run = int(info["total_commands_processed"])
        return Cost(cpu, len(sent), run, sum(command.size for command in sent))

    before = so_far()
    await work
    return so_far().less(before, units)


async def _on_demand(
    callers: list[Caller], source: str, pages: int, records: int, each: int
) -> None:
    async def read(caller: Caller) -> None:
        for _ in range(each):
            await caller.read_scan(source, pages, records)

    await asyncio.gather(*map(read, callers))


async def _in_background(
    server: Server, caller: Caller, source: str, pages: int, scans: int
) -> None:
    """It learns of the stops from the log, which costs Redis nothing."""

    def stopped() -> int:
        return int(server.replica.log.count('"scan stopped"'))

    awaited = stopped() + scans
    await start_in_background(caller, source, pages, scans, at_once=CALLERS)
    async with asyncio.timeout(120):
        while stopped() < awaited:
            await asyncio.sleep(0.05)


async def _report(caller: Caller, scan_id: str, calls: int) -> None:
    for _ in range(calls):
        await caller.report(scan_id)


async def measure(bench: Bench) -> list[Row]:
    pages, each, seconds = bench.scaled(200), bench.scaled(60, least=1), 5 * min(1, bench.scale)
    bench.upstream.provide(pages)
    async with contextlib.AsyncExitStack() as stack:
        server, proxy = stack.enter_context(bench.serve_through_proxy(delay=0))
        callers = [await stack.enter_async_context(connect(server.address)) for _ in range(CALLERS)]

        async def cost(work: Awaitable[object], units: float) -> Cost:
            return await _cost(server, proxy, work, units)

        await callers[0].read_scan("tiny", 1, records=1)  # Loads the scripts.
        idle = await cost(asyncio.sleep(seconds), seconds)
        scans, records = CALLERS * each, pages * RECORDS_PER_PAGE
        short = await cost(_on_demand(callers, "tiny", 1, 1, each), scans)
        short_alone = await cost(_in_background(server, callers[0], "tiny", 1, scans), scans)
        long = await cost(_on_demand(callers, "items", pages, records, 1), CALLERS)
        long_alone = await cost(
            _in_background(server, callers[0], "items", pages, CALLERS), CALLERS
        )
        await callers[0].whole_scans("tiny", 1 + 2 * scans, 1)
        listed = await callers[0].whole_scans("items", 2 * CALLERS, records)
        reports = asyncio.gather(*(_report(c, listed[0].scan_id, each) for c in callers))
        report = await cost(reports, scans)
        check(server.replica.terminate() == 0, "the service did not stop cleanly")
        alone = await cost(asyncio.sleep(seconds), seconds)
    return [
        long.less(short, pages - 1).row("a page on demand"),
        long_alone.less(short_alone, pages - 1).row("a page in the background"),
        short.row("a scan's start and stop on demand, with one record"),
        short_alone.row("the same in the background"),
        report.row("a `Report`"),
        idle.less(alone).row("a second of an idle replica"),
    ]
