"""Runs scans on three replicas while they and Redis fail, and checks what the callers got.

usage: PAGEWARDEN=build/pagewarden python3 -B tests/chaos/run.py [options]

A seed fixes the scans and the order of the faults, but not how they interleave.
"""

import argparse
import collections
import math
import multiprocessing
import os
import signal
import sys
import time
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "fleet"))

import oracle
from faults import STAGES
from harness import api
from stage import Stage

# One turn of every fault on every kind of Redis.
ROUND = [name for name, (_, faults) in STAGES.items() for _ in faults]


def parse_arguments():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--scans", type=int, default=200, help="default: %(default)s")
    parser.add_argument("--faults", type=int, default=len(ROUND), help="default: %(default)s")
    parser.add_argument("--seed", type=int, default=1, help="default: %(default)s")
    parser.add_argument(
        "--fleets", type=int, default=2, help="how many run at once; default: %(default)s"
    )
    arguments = parser.parse_args()
    if arguments.fleets < 1:
        parser.error("--fleets must be positive")
    if not len(ROUND) <= arguments.faults <= arguments.scans:
        parser.error(f"--faults must be from {len(ROUND)} to the number of scans")
    if not os.access(os.environ.get("PAGEWARDEN", ""), os.X_OK):
        parser.error("PAGEWARDEN must name the program to test")
    return arguments


def share_out(scans, faults):
    """For each stage, how many scans start before each of its faults."""
    batches = collections.defaultdict(list)
    for turn in range(faults):
        batches[ROUND[turn % len(ROUND)]].append(scans // faults + (turn < scans % faults))
    return batches


def parts_of(arguments):
    """What each fleet is to run. A stage is divided if there are more fleets than stages."""
    stages = share_out(arguments.scans, arguments.faults)
    for name, batches in stages.items():
        turns = len(batches) // len(STAGES[name][1])
        count = min(turns, math.ceil(arguments.fleets / len(stages)))
        for part in range(count):
            yield name, f"{arguments.seed}.{part}", batches[part::count]


def exit_on_sigterm():
    """As an exception, it stops the child processes on its way out."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("terminated"))


def run_part(part):
    name, seed, batches = part
    print(f"{name} Redis: {sum(batches)} scans, {len(batches)} faults", flush=True)
    api.methods()  # Compiles the API now, or the first callers would each compile their own.
    stage = Stage(name, seed)
    stage.run(batches)
    return stage.counts, stage.violations


def print_counts(counts):
    for heading in dict.fromkeys([h for h, _ in counts if h != "violations"] + ["violations"]):
        print(heading)
        for (own_heading, label), count in counts.items():
            if own_heading == heading:
                print(f"{count:9,}  {label}")


def main():
    arguments = parse_arguments()
    exit_on_sigterm()
    began = time.monotonic()
    counts = collections.Counter({("violations", kind): 0 for kind in oracle.KINDS})
    failed = False
    with multiprocessing.get_context("spawn").Pool(arguments.fleets, exit_on_sigterm) as pool:
        for own_counts, violations in pool.imap_unordered(run_part, parts_of(arguments)):
            counts.update(own_counts)
            for violation in violations:
                failed = True
                print(violation, flush=True)
        pool.close()
        pool.join()
    print_counts(counts)
    verdict = "FAILED" if failed else "passed"
    print(f"{verdict} in {time.monotonic() - began:.0f} s with seed {arguments.seed}")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
