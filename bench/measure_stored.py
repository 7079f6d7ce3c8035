"""Report and ListScans with many stored scans, against few."""

import contextlib
import dataclasses
import random
import statistics

from calls import Caller, connect, latency, start_in_background
from pagewarden.v1 import report_pb2
from pagewarden.v1 import scan_service_pb2 as pb
from table import Row, times_at_most

from bench import Bench, check

FEW = 100  # Also a full page of a listing, so both services give replies of one size.


@dataclasses.dataclass
class Store:
    caller: Caller
    scan_ids: list[str]

    async def report(self) -> None:
        await self.caller.report(random.choice(self.scan_ids))

    async def list_scans(self) -> None:
        request = pb.ListScansRequest(state=report_pb2.COMPLETION_COMPLETE)
        reply = await self.caller.list_scans(request)
        check(len(reply.scans) == FEW, f"a listing had {len(reply.scans)} scans")


async def _fill(caller: Caller, scans: int) -> Store:
    scan_ids = await start_in_background(caller, "tiny", 1, scans, at_once=64)
    await caller.wait_for_scans("tiny")
    whole = {scan.scan_id async for scan in caller.every_scan("tiny") if scan.status.exhaustive}
    check(len(whole) == scans and whole == set(scan_ids), f"{len(whole)} of {scans} are listed")
    return Store(caller, scan_ids)


async def measure(bench: Bench) -> list[Row]:
    many = bench.scaled(100_000, least=2 * FEW)
    rows = []
    async with contextlib.AsyncExitStack() as stack:
        stores = []
        for scans in (many, FEW):
            server = stack.enter_context(bench.serve())
            caller = await stack.enter_async_context(connect(server.address))
            stores.append(await _fill(caller, scans))

        for name, call in ("Report", Store.report), ("ListScans", Store.list_scans):
            # In turns, so that a busy spell on the machine falls on both alike.
            turns = [
                [await latency(call(store)) for store in stores]
                for _ in range(bench.scaled(500, least=10))
            ]
            full, empty = (1e3 * statistics.median(each) for each in zip(*turns))
            title = f"`{name}`'s median with {many:,} stored scans, against {FEW}"
            detail = f"{full:.2f} ms against {empty:.2f} ms"
            rows.append(times_at_most(1.5, title, full / empty, detail))
    return rows
