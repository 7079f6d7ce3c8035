"""One scan as a whole process, beside a bare download and two loops that page by hand."""

import json
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import commands
from commands import Timing
from nginx import RECORDS_PER_PAGE
from table import Row, times_at_most

from bench import Bench, check

HERE = Path(__file__).parent
CURL, GOT, REQUESTS, OURS = (
    "`curl`, the floor",
    "got's `paginate`",
    "A `requests` loop",
    "`pagewarden scan --all`",
)


def _check_output(bench: Bench, service: list[str], pages: int) -> None:
    """The timed runs write to /dev/null. These show what they write, and warm the caches."""
    downloaded = commands.download(bench.upstream, pages, keep_output=True).output
    check(downloaded.count(b'"state"') == pages * RECORDS_PER_PAGE, "curl missed records")
    lines = commands.scan(service, pages, keep_output=True).output.splitlines()
    ids = [json.loads(line)["id"] for line in lines]
    check(ids == list(range(pages * RECORDS_PER_PAGE, 0, -1)), "the scan printed other records")


async def measure(bench: Bench) -> list[Row]:
    pages = bench.scaled(2000)
    bench.upstream.provide(pages)

    def loop(interpreter: str, script: str) -> Timing:
        url = f"{bench.upstream.url()}?pages={pages}"
        timing = commands.timed([interpreter, str(HERE / script), url], keep_output=True)
        check(int(timing.output) == pages * RECORDS_PER_PAGE, f"{script} missed records")
        return timing

    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as config:
        json.dump({"sources": bench.upstream.sources()}, config)
        config.flush()
        service = ["--config", config.name]
        _check_output(bench, service, pages)
        contestants: dict[str, Callable[[], Timing]] = {
            CURL: lambda: commands.download(bench.upstream, pages),
            GOT: lambda: loop("node", "got_loop.js"),
            REQUESTS: lambda: loop(sys.executable, "requests_loop.py"),
            OURS: lambda: commands.scan(service, pages),
        }
        # In turns, so that a busy spell on the machine falls on all alike.
        rounds = [{name: run() for name, run in contestants.items()} for _ in range(bench.runs)]

    timings = {name: commands.median([each[name] for each in rounds]) for name in contestants}
    size = bench.upstream.page_file(pages).stat().st_size
    speed = timings[GOT].wall / timings[OURS].wall
    return [
        *(
            Row(
                f"{name}: {pages:,} pages of {size / 1000:.0f} KB",
                f"{timing.wall:.2f} s; {timing.cpu:.2f} s of CPU",
            )
            for name, timing in timings.items()
        ),
        Row("The scan's speed against got's", f"{speed:.2f} times", "at least 5 times", speed >= 5),
        times_at_most(
            2, "The scan's time against the floor", timings[OURS].wall / timings[CURL].wall
        ),
    ]
