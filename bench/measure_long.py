"""One long scan against one of a tenth of its length, and what Redis spends on keeping it."""

import dataclasses
import statistics

import commands
from nginx import RECORDS_PER_PAGE
from table import Row, megabytes_under, times_at_most

from bench import Bench


@dataclasses.dataclass
class Run:
    microseconds: float  # For each record.
    service_memory: int
    redis_growth: int


def _one_run(bench: Bench, pages: int) -> Run:
    with bench.serve() as server:
        service = ["--server", server.address]
        # This warms the service, and times the command's own start, which is no record's cost.
        start = min(commands.scan(service, 1).wall for _ in range(3))
        before = server.redis_memory()
        seconds = commands.scan(service, pages).wall - start
        each = 1e6 * seconds / ((pages - 1) * RECORDS_PER_PAGE)
        return Run(each, server.peak_memory(), server.redis_memory() - before)


async def measure(bench: Bench) -> list[Row]:
    few = bench.scaled(1000)
    many = 10 * few
    bench.upstream.provide(many)
    pairs = [(_one_run(bench, few), _one_run(bench, many)) for _ in range(bench.runs)]
    short = statistics.median(run.microseconds for run, _ in pairs)
    long = statistics.median(run.microseconds for _, run in pairs)
    memory = max(run.service_memory for _, run in pairs)
    growth, kept = max(run.redis_growth for _, run in pairs), bench.upstream.record_bytes(many)
    return [
        times_at_most(
            1.25,
            f"Time for a record in a scan of {many * RECORDS_PER_PAGE:,}, "
            f"against {few * RECORDS_PER_PAGE:,}",
            long / short,
            f"{long:.2f} µs against {short:.2f} µs",
        ),
        megabytes_under(150, "The service's peak memory in the long scan", memory),
        times_at_most(
            1.2,
            "Redis's memory against the bytes of its records",
            growth / kept,
            f"{growth / 1e6:.0f} MB against {kept / 1e6:.0f} MB",
        ),
    ]
