"""Keeps one replica under faults and rude callers, and checks that it does not leak or lie.

usage: PAGEWARDEN=build/pagewarden python3 -B tests/soak/run.py [options]

It fails if memory, descriptors or threads grow after three minutes of warm-up, or if the chaos
run's oracle faults a scan. A run of under five minutes checks only the scans.
"""

import argparse
import os
import signal
import sys
import time
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
sys.path += [str(TESTS / "fleet"), str(TESTS / "chaos")]

import gauges
import psutil
from harness import api
from load import Load
from rig import Rig

REDIS_RESTARTS_EVERY = 40  # Seconds.


def parse_arguments():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--minutes", type=float, default=15, help="default: %(default)s")
    parser.add_argument(
        "--rate", type=float, default=4, help="pairs of callers a second; default: %(default)s"
    )
    arguments = parser.parse_args()
    if arguments.minutes <= 0 or arguments.rate <= 0:
        parser.error("--minutes and --rate must be positive")
    if not os.access(os.environ.get("PAGEWARDEN", ""), os.X_OK):
        parser.error("PAGEWARDEN must name the program to test")
    return arguments


def print_minute(samples, load):
    medians = (gauges.median(samples, gauge) for gauge in gauges.SLACK)
    columns = "".join(f"{median:13.1f}" for median in medians)
    print(f"{samples[-1].second / 60:6.1f}{columns}{load.counts['scans', 'in all']:8}", flush=True)


def soak(rig, load, seconds, rate):
    """Returns the samples, early if something has failed."""
    service = psutil.Process(rig.service.child.pid)
    print("minute" + "".join(f"{gauge:>13}" for gauge in gauges.SLACK) + "   scans")
    samples, printed, next_restart = [], 0, min(REDIS_RESTARTS_EVERY, seconds / 2)
    began = time.monotonic()
    while (now := time.monotonic() - began) < seconds and not load.failures:
        if (code := rig.service.child.poll()) is not None:
            raise AssertionError(f"the service exited with {code}:\n{rig.service.log[-6000:]}")
        if samples and now // 60 > samples[-1].second // 60:
            print_minute(samples[printed:], load)
            printed = len(samples)
        samples.append(gauges.sample(service, now))
        if now >= next_restart:
            load.restart_redis()
            next_restart = now + REDIS_RESTARTS_EVERY
        load.add_callers()
        time.sleep(1 / rate)
    print_minute(samples[printed:], load)
    return samples


def main():
    arguments = parse_arguments()
    # As an exception, it stops the child processes on its way out.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("terminated"))
    api.methods()  # Compiles the API now, or the first callers would each compile their own.

    seconds = 60 * arguments.minutes
    with Rig() as rig:
        load = Load(rig)
        samples = soak(rig, load, seconds, arguments.rate)
        load.finish()
    load.counts.update({("faults", name): count for name, count in rig.saboteur.counts.items()})
    for (heading, label), count in sorted(load.counts.items()):
        print(f"{count:9,}  {heading}: {label}")
    print(f"The run and its children used {sum(os.times()[:4]) / seconds:.2f} of a core.")

    if seconds < gauges.SHORTEST_RUN:
        print("It was too short to judge growth.")
    elif not load.failures:
        load.failures += gauges.growth(samples)
    print(*load.failures, "FAILED" if load.failures else "passed", sep="\n")
    return int(bool(load.failures))


if __name__ == "__main__":
    sys.exit(main())
