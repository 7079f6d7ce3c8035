"""Measures Pagewarden against its targets on loopback, and prints a Markdown table.

usage: PAGEWARDEN=build/pagewarden bench/dev.sh run [MEASURE...]

A wrong result fails the run. A missed target does not.
"""

import argparse
import asyncio
import os
import resource
import signal
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path += [str(ROOT / "tests/fleet"), str(ROOT / "client-libs/python/src")]

import machine
import measure_asking
import measure_cpu
import measure_crowd
import measure_long
import measure_memory
import measure_neighbour
import measure_oauth
import measure_ranges
import measure_scan
import measure_sizing
import measure_stored
import measure_trips
import measure_walks
from nginx import serve_pages
from table import Row, markdown

from bench import Bench

MEASURES = {
    "scan": measure_scan.measure,
    "cpu": measure_cpu.measure,
    "trips": measure_trips.measure,
    "neighbour": measure_neighbour.measure,
    "memory": measure_memory.measure,
    "oauth": measure_oauth.measure,
    "crowd": measure_crowd.measure,
    "sizing": measure_sizing.measure,
    "long": measure_long.measure,
    "stored": measure_stored.measure,
    "walks": measure_walks.measure,
    "ranges": measure_ranges.measure,
    "asking": measure_asking.measure,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "measures", nargs="*", metavar="MEASURE", help=f"{', '.join(MEASURES)}; all by default"
    )
    parser.add_argument("--scale", type=float, default=1, help="multiplies each size; default: 1")
    parser.add_argument("--runs", type=int, default=3, help="to take a median of; default: 3")
    arguments = parser.parse_args()
    if unknown := set(arguments.measures) - set(MEASURES):
        parser.error(f"no such measure: {', '.join(sorted(unknown))}")
    if arguments.scale <= 0 or arguments.runs < 1:
        parser.error("--scale and --runs must be positive")
    if not os.access(os.environ.get("PAGEWARDEN", ""), os.X_OK):
        parser.error("PAGEWARDEN must name the program to measure")
    return arguments


async def run(names: list[str], scale: float, runs: int) -> list[Row]:
    rows = []
    with serve_pages() as upstream:
        for name in names:
            began = time.monotonic()
            rows += await MEASURES[name](Bench(upstream, scale, runs))
            print(f"Measured {name} in {time.monotonic() - began:.0f} s.", file=sys.stderr)
    return rows


def main() -> None:
    arguments = parse_arguments()
    # As an interrupt, it stops the child processes on its way out.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # The children inherit this: a crowd has a connection for each scan.
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))

    rows = asyncio.run(run(arguments.measures or list(MEASURES), arguments.scale, arguments.runs))
    print(markdown(rows), machine.describe(), sep="\n\n")
    if arguments.scale != 1:
        print(f"\nThe sizes are scaled by {arguments.scale:g}; the targets are for full size.")


if __name__ == "__main__":
    main()
