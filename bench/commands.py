"""Timing whole processes."""

import dataclasses
import json
import os
import resource
import statistics
import subprocess
import tempfile
import time

from nginx import RECORDS_PER_PAGE, Upstream

from bench import BINARY, check


@dataclasses.dataclass
class Timing:
    wall: float
    cpu: float  # With that of the children that the process waited for.
    output: bytes = b""


def median(timings: list[Timing]) -> Timing:
    return Timing(
        statistics.median(t.wall for t in timings), statistics.median(t.cpu for t in timings)
    )


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(command: list[str], keep_output: bool) -> Timing:
    cpu, wall = _children_cpu(), time.perf_counter()
    result = subprocess.run(
        command,
        stdout=subprocess.PIPE if keep_output else subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        env=os.environ | {"no_proxy": "*"},
        check=False,
    )
    timing = Timing(time.perf_counter() - wall, _children_cpu() - cpu, result.stdout)
    check(result.returncode == 0, f"{command} exited with {result.returncode}: {result.stderr!r}")
    return timing


def download(upstream: Upstream, pages: int, keep_output: bool = False) -> Timing:
    """curl fetching the pages in turn on one connection, without reading them."""
    url = f"{upstream.url()}?cursor=[1-{pages}]"
    return timed(["curl", "-q", "--silent", "--fail", "--fail-early", url], keep_output)


def scan(service: list[str], pages: int, keep_output: bool = False) -> Timing:
    """`pagewarden scan --all`, which must be exhaustive. `service` is --config or --server."""
    with tempfile.NamedTemporaryFile() as report:
        command = [BINARY, "scan", "items", f"pages={pages}", "--all", "--report", report.name]
        timing = timed(command + service, keep_output)
        with open(report.name, "rb") as written:
            status = json.load(written)["status"]
    inspected = status["progress"]["records_inspected"]
    check(status["exhaustive"] and inspected == pages * RECORDS_PER_PAGE, status["claim"])
    return timing
