"""The service's CPU time for a page, against the least that a service could spend on one."""

import asyncio
import contextlib
import statistics
from collections.abc import Awaitable, Callable
from pathlib import Path

import commands
from calls import Caller, connect
from table import Row, ratio, times_at_most

from bench import BINARY, Bench, cpu_seconds

CALLERS = 32


async def _read_scan(caller: Caller, pages: int) -> None:
    await caller.read_scan("items", pages)


async def _call_empty(caller: Caller, calls: int) -> None:
    for _ in range(calls):
        await caller.empty_call()


async def _one_run(bench: Bench) -> dict[str, float]:
    """Microseconds of CPU for each step."""
    pages = bench.scaled(2000)
    bench.upstream.provide(pages)
    # The difference leaves out curl's start, which a service pays only once.
    download = commands.download(bench.upstream, pages).cpu
    download -= commands.download(bench.upstream, 1).cpu
    parse_floor = [str(Path(BINARY).with_name("parse_floor")), str(bench.upstream.page_file(pages))]
    parse = float(commands.timed(parse_floor, keep_output=True).output)

    async with contextlib.AsyncExitStack() as stack:
        server = stack.enter_context(bench.serve())
        callers = [await stack.enter_async_context(connect(server.address)) for _ in range(CALLERS)]

        async def cost(work: Callable[[Caller, int], Awaitable[None]], steps: int) -> list[float]:
            processes = [server.service, server.redis]
            before = [cpu_seconds(process) for process in processes]
            await asyncio.gather(*(work(caller, steps) for caller in callers))
            return [
                1e6 * (cpu_seconds(p) - b) / (CALLERS * steps) for p, b in zip(processes, before)
            ]

        await cost(_read_scan, bench.scaled(10))  # Loads the scripts and opens the connections.
        empty, _ = await cost(_call_empty, bench.scaled(500))
        service, redis = await cost(_read_scan, bench.scaled(200))
    curl = 1e6 * download / (pages - 1)
    return {"curl": curl, "parse": parse, "empty": empty, "service": service, "redis": redis}


async def measure(bench: Bench) -> list[Row]:
    runs = [await _one_run(bench) for _ in range(bench.runs)]
    cost = {step: statistics.median(run[step] for run in runs) for step in runs[0]}
    floor = cost["curl"] + cost["empty"] + cost["parse"]
    return [
        Row(
            f"CPU for a page, {CALLERS} callers",
            f"{cost['service']:.0f} µs in the service; {cost['redis']:.0f} µs in Redis",
        ),
        Row(
            "Its floor: `curl`, an empty RPC and a parse",
            f"{cost['curl']:.0f} + {cost['empty']:.0f} + {cost['parse']:.0f} = {floor:.0f} µs",
        ),
        times_at_most(2.5, "The service's CPU against that floor", ratio(cost["service"], floor)),
    ]
