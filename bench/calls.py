"""gRPC callers that share one thread, so that they leave the cores to the service."""

import asyncio
import contextlib
import math
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence

import grpc
from harness.service import token_of
from nginx import RECORDS_PER_PAGE
from pagewarden.v1 import query_pb2, report_pb2
from pagewarden.v1 import scan_service_pb2 as pb

from bench import check

_TIMEOUT = 120
_BUDGET = query_pb2.Budget(max_pages=10_000, max_records=1_000_000, max_bytes=2_000_000_000)
_BUDGET.max_duration.FromSeconds(600)
REPORT_INTERVAL = 0.005


class Caller:
    def __init__(self, channel: grpc.aio.Channel, name: str) -> None:
        self._metadata = [("authorization", f"Bearer {token_of(name)}")] if name else []

        def method(path: str) -> Callable[[bytes], Awaitable[bytes]]:
            stub = channel.unary_unary(path)
            return lambda request: stub(request, timeout=_TIMEOUT, metadata=self._metadata)

        self._health = method("/grpc.health.v1.Health/Check")
        self._start = method("/pagewarden.v1.ScanService/StartScan")
        self._next_page = method("/pagewarden.v1.ScanService/NextPage")
        self._report = method("/pagewarden.v1.ScanService/Report")
        self._list = method("/pagewarden.v1.ScanService/ListScans")
        self._cancel = method("/pagewarden.v1.ScanService/CancelScan")
        self._watch = channel.unary_stream("/pagewarden.v1.ScanService/WatchScan")

    async def empty_call(self) -> None:
        check(await self._health(b"") == b"\x08\x01", "the health check did not say SERVING")

    async def start(
        self,
        source: str,
        pages: int,
        background: bool,
        aggregates: Sequence[query_pb2.Aggregate] = (),
    ) -> pb.StartScanResponse:
        query = query_pb2.Query(source=source, params={"pages": str(pages)}, aggregates=aggregates)
        request = pb.StartScanRequest(query=query, budget=_BUDGET, background=background)
        return pb.StartScanResponse.FromString(await self._start(request.SerializeToString()))

    async def next_page(self, ref: str) -> pb.NextPageResponse:
        request = pb.NextPageRequest(ref=ref).SerializeToString()
        return pb.NextPageResponse.FromString(await self._next_page(request))

    async def read_scan(self, source: str, pages: int, records: int | None = None) -> None:
        """Reads a scan on demand, which must be exhaustive."""
        ref, read = (await self.start(source, pages, background=False)).next_ref, 0
        while ref:
            reply = await self.next_page(ref)
            ref, read = reply.next_ref, read + len(reply.records)
        whole = read == (records or pages * RECORDS_PER_PAGE)
        check(reply.status.exhaustive and whole, reply.status.claim)

    async def cancel(self, scan_id: str) -> None:
        await self._cancel(pb.CancelScanRequest(scan_id=scan_id).SerializeToString())

    async def watch(self, scan_id: str) -> AsyncIterator[report_pb2.ScanStatus]:
        request = pb.WatchScanRequest(scan_id=scan_id).SerializeToString()
        async for reply in self._watch(request, timeout=_TIMEOUT, metadata=self._metadata):
            yield pb.WatchScanResponse.FromString(reply).status

    async def report(self, scan_id: str) -> report_pb2.ScanReport:
        reply = await self._report(pb.ReportRequest(scan_id=scan_id).SerializeToString())
        report = pb.ReportResponse.FromString(reply).report
        check(report.scan_id == scan_id, "another report came")
        return report

    async def list_scans(self, request: pb.ListScansRequest) -> pb.ListScansResponse:
        return pb.ListScansResponse.FromString(await self._list(request.SerializeToString()))

    async def every_scan(self, source: str) -> AsyncIterator[pb.ScanSummary]:
        request = pb.ListScansRequest(source=source, page_size=1000)
        while True:
            reply = await self.list_scans(request)
            for summary in reply.scans:
                yield summary
            if not reply.next_page_token:
                return
            request.page_token = reply.next_page_token

    async def whole_scans(self, source: str, scans: int, records: int) -> list[pb.ScanSummary]:
        """The source must have this many scans, each exhaustive with this many records."""
        listed = [scan async for scan in self.every_scan(source)]
        for scan in listed:
            whole = scan.status.progress.records_inspected == records
            check(
                scan.status.exhaustive and whole, f"{scan.status.claim} {scan.status.stop.detail}"
            )
        check(len(listed) == scans, f"{len(listed)} of {scans} scans are listed")
        return listed

    async def wait_for_scans(self, source: str) -> None:
        """Returns when no scan of the source is open. Their budgets bound the wait."""
        request = pb.ListScansRequest(source=source, state=report_pb2.COMPLETION_OPEN, page_size=1)
        while (reply := await self.list_scans(request)).scans or reply.next_page_token:
            await asyncio.sleep(0.25)


@contextlib.asynccontextmanager
async def connect(address: str, name: str = "") -> AsyncIterator[Caller]:
    """A caller with a connection of its own. `name` is its principal, if the service has any."""
    options = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]
    async with grpc.aio.insecure_channel(address, options) as channel:
        caller = Caller(channel, name)
        await caller.empty_call()
        yield caller


async def start_in_background(
    caller: Caller, source: str, pages: int, scans: int, at_once: int
) -> list[str]:
    """Returns the scans' ids."""
    turns = iter(range(scans))

    async def start_some() -> list[str]:
        return [(await caller.start(source, pages, background=True)).scan_id for _ in turns]

    batches = await asyncio.gather(*(start_some() for _ in range(at_once)))
    return [scan_id for batch in batches for scan_id in batch]


async def latency(call: Awaitable[object]) -> float:
    began = time.perf_counter()
    await call
    return time.perf_counter() - began


async def time_reports(
    caller: Caller, scan_id: str, until: Awaitable[object]
) -> dict[float, float]:
    """Latencies by when the call was sent. No call waits for another, so a stall counts in full."""
    latencies = {}

    async def send() -> None:
        sent = time.time()
        latencies[sent] = await latency(caller.report(scan_id))

    ending = asyncio.ensure_future(until)
    async with asyncio.TaskGroup() as calls:
        while not ending.done():
            calls.create_task(send())
            await asyncio.sleep(REPORT_INTERVAL)
    await ending
    return latencies


async def idle_reports(caller: Caller, calls: int) -> tuple[str, float]:
    """Reads the first page of a scan of "items". Returns its id, and the p99 of its reports."""
    scan = await caller.start("items", 2, background=False)
    await caller.next_page(scan.next_ref)
    latencies = await time_reports(caller, scan.scan_id, asyncio.sleep(REPORT_INTERVAL * calls))
    return scan.scan_id, p99(list(latencies.values()))


def p99(latencies: list[float]) -> float:
    return sorted(latencies)[math.ceil(0.99 * len(latencies)) - 1] if latencies else math.nan
