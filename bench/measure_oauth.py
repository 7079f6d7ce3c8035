"""What a token from an exchange costs among thousands of scans, against a fixed one."""

import statistics

from calls import connect, start_in_background
from harness.service import Secret
from nginx import RECORDS_PER_PAGE, TOKEN
from table import Row, ratio, times_at_most

from bench import Bench, cpu_seconds

PAGES = 4


async def _one_run(bench: Bench, auth: object, scans: int, pages: int) -> float:
    """Microseconds of the service's CPU for a page."""
    with bench.serve(sources={"api": bench.upstream.source("guarded") | {"auth": auth}}) as server:
        async with connect(server.address) as caller:
            before = cpu_seconds(server.service)
            await start_in_background(caller, "api", pages, scans, at_once=256)
            await caller.wait_for_scans("api")
            spent = cpu_seconds(server.service) - before
            await caller.whole_scans("api", scans, pages * RECORDS_PER_PAGE)
    return 1e6 * spent / (scans * pages)


async def measure(bench: Bench) -> list[Row]:
    scans, pages = bench.scaled(2000), min(PAGES, bench.scaled(10 * PAGES, least=1))
    bench.upstream.provide(pages)
    exchange = {
        "token_url": bench.upstream.url("token"),
        "client_id": "bench",
        "client_secret": Secret("secret-of-the-client"),
    }
    kinds = {"oauth2": exchange}, {"bearer": Secret(TOKEN)}
    # In turns, so that a busy spell on the machine falls on both alike.
    turns = [
        [await _one_run(bench, auth, scans, pages) for auth in kinds]
        for _ in range(min(bench.runs, 3))
    ]
    oauth, bearer = (statistics.median(each) for each in zip(*turns))
    return [
        times_at_most(
            1.3,
            f"CPU for a page with OAuth2 at {scans:,} scans, against a bearer token",
            ratio(oauth, bearer),
            f"{oauth:.0f} µs against {bearer:.0f} µs",
        )
    ]
