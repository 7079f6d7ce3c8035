"""gRPC callers that share one thread, so that they leave the cores to the service."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Awaitable, Callable

import grpc
from pagewarden.v1 import query_pb2, report_pb2
from pagewarden.v1 import scan_service_pb2 as pb

from bench import check

_TIMEOUT = 120
_BUDGET = query_pb2.Budget(max_pages=10_000, max_records=1_000_000, max_bytes=2_000_000_000)


class Caller:
    def __init__(self, channel: grpc.aio.Channel) -> None:
        def method(path: str) -> Callable[[bytes], Awaitable[bytes]]:
            stub = channel.unary_unary(path)
            return lambda request: stub(request, timeout=_TIMEOUT)

        self._health = method("/grpc.health.v1.Health/Check")
        self._start = method("/pagewarden.v1.ScanService/StartScan")
        self._next_page = method("/pagewarden.v1.ScanService/NextPage")
        self._report = method("/pagewarden.v1.ScanService/Report")
        self._list = method("/pagewarden.v1.ScanService/ListScans")

    async def empty_call(self) -> None:
        check(await self._health(b"") == b"\x08\x01", "the health check did not say SERVING")

    async def start(self, source: str, pages: int, background: bool) -> pb.StartScanResponse:
        query = query_pb2.Query(source=source, params={"pages": str(pages)})
        request = pb.StartScanRequest(query=query, budget=_BUDGET, background=background)
        return pb.StartScanResponse.FromString(await self._start(request.SerializeToString()))

    async def next_page(self, ref: str) -> pb.NextPageResponse:
        request = pb.NextPageRequest(ref=ref).SerializeToString()
        return pb.NextPageResponse.FromString(await self._next_page(request))

    async def report(self, scan_id: str) -> None:
        reply = await self._report(pb.ReportRequest(scan_id=scan_id).SerializeToString())
        check(pb.ReportResponse.FromString(reply).report.scan_id == scan_id, "another report came")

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

    async def wait_for_scans(self, source: str) -> None:
        """Returns when no scan of the source is open. Their budgets bound the wait."""
        request = pb.ListScansRequest(source=source, state=report_pb2.COMPLETION_OPEN, page_size=1)
        while (reply := await self.list_scans(request)).scans or reply.next_page_token:
            await asyncio.sleep(0.25)


@contextlib.asynccontextmanager
async def connect(address: str) -> AsyncIterator[Caller]:
    """A caller with a connection of its own."""
    options = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]
    async with grpc.aio.insecure_channel(address, options) as channel:
        caller = Caller(channel)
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
