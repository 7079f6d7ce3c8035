from collections import deque
from collections.abc import AsyncIterator, Mapping
from contextlib import suppress

from .. import v1
from .._values import Record, to_params, to_record
from ..errors import AccessDeniedError, AmbiguousIdError, PagewardenError, PartialScanError
from .connection import AsyncConnection
from .worklist import AsyncWorklist

_IDS_PER_CALL = 100


class AsyncScan:
    """A scan and one reader's place in it.

    Iterating yields the records not yet yielded, so a second loop, after a `break`, an error or
    `resume`, has no hole and no repeat. The loop also ends quietly when the scan stops early:
    `status` says what may be concluded.
    """

    def __init__(self, connection: AsyncConnection, scan_id: str, ref: str | None) -> None:
        self.id = scan_id
        #: As of the last page read.
        self.status = v1.ScanStatus(completion=v1.COMPLETION_OPEN)
        self._rpc = connection
        # None until the report has named the first one, and empty after the last.
        self._ref = ref
        self._waiting: deque[Record] = deque()
        self._confirm_ref = ""

    async def __aiter__(self) -> AsyncIterator[Record]:
        more = True
        while self._waiting or more:
            if self._waiting:
                yield self._waiting.popleft()
            else:
                # The scan may be resumed while its last records are being yielded, so only a
                # reply without records ends the loop.
                more = await self._read_page() or bool(self._waiting)
        await self._confirm()

    async def _confirm(self) -> None:
        """Tells the service that the application has taken the last reply's records."""
        if self._confirm_ref:
            request = v1.NextPageRequest(ref=self._confirm_ref, confirm_only=True)
            self._confirm_ref = ""
            # At worst a later reader gets them again. A closed channel's error is not ours.
            with suppress(Exception):
                await self._rpc.call(self._rpc.scans.NextPage, request, repeatable=False)

    async def _read_page(self) -> bool:
        """Returns whether another page follows."""
        if self._ref is None:
            self._ref = (await self.report()).first_ref or None
        if self._ref is None:
            raise AccessDeniedError("only a scan's owner may read its records")
        if not self._ref:
            return False
        request = v1.NextPageRequest(ref=self._ref)
        page: v1.NextPageResponse = await self._rpc.call(self._rpc.scans.NextPage, request)
        self._waiting.extend(
            to_record(record, index < page.records_repeated)
            for index, record in enumerate(page.records)
        )
        self._confirm_ref = page.confirm_ref
        self._ref = page.next_ref or page.resume_ref
        # A copy, since a part of a message keeps the whole page alive.
        self.status = v1.ScanStatus.FromString(page.status.SerializeToString())
        return bool(page.next_ref)

    async def report(self) -> v1.ScanReport:
        """What was asked, what was seen and what was not inspected."""
        request = v1.ReportRequest(scan_id=self.id)
        reply: v1.ReportResponse = await self._rpc.call(self._rpc.scans.Report, request)
        return reply.report

    async def resume(self, budget: v1.Budget | None = None, *, purpose: str = "") -> v1.Budget:
        """Reopens a stopped scan, and returns the budget in force.

        `budget` holds new totals, not increments. Raising a limit needs a `purpose`.
        After INCOMPLETE_COVERAGE, only the walks that failed are tried again.
        """
        request = v1.ResumeScanRequest(scan_id=self.id, budget=budget, purpose=purpose)
        reply: v1.ResumeScanResponse = await self._rpc.call(self._rpc.scans.ResumeScan, request)
        return reply.budget

    async def cancel(self) -> v1.ScanStatus:
        """Stops the scan for good. What it collected stays readable."""
        return (await self.try_cancel()).status

    async def try_cancel(self) -> v1.CancelScanResponse:
        """Like `cancel`, with `already_stopped` to say that it came too late to change anything."""
        request = v1.CancelScanRequest(scan_id=self.id)
        reply: v1.CancelScanResponse = await self._rpc.call(self._rpc.scans.CancelScan, request)
        return reply

    async def watch(self) -> AsyncIterator[v1.ScanStatus]:
        """The status now and after each change, until the scan stops. Does not move the scan."""
        request = v1.WatchScanRequest(scan_id=self.id)
        async for reply in self._rpc.stream(self._rpc.scans.WatchScan, request):
            yield reply.status

    async def get_records(
        self, *ids: str, params: Mapping[str, object] | None = None
    ) -> dict[str, Record]:
        """Whole records by id. An id that the scan has not kept is left out.

        If several walks have an id, `params` must pick one of them, or AmbiguousIdError is raised.
        """
        found: dict[str, Record] = {}
        for record in await self.find_records(*ids, params=params):
            if record.id in found:
                raise AmbiguousIdError(
                    f"id {record.id!r} names records of several walks; "
                    "pass params to pick one, or use find_records"
                )
            found[record.id] = record
        return found

    async def find_records(
        self, *ids: str, params: Mapping[str, object] | None = None
    ) -> list[Record]:
        """Every kept record with one of these ids, of the walks that have all of `params`."""
        found: list[Record] = []
        wanted = list(dict.fromkeys(ids))
        while wanted:
            request = v1.GetRecordsRequest(
                scan_id=self.id, ids=wanted[:_IDS_PER_CALL], params=to_params(params)
            )
            reply = await self._rpc.call(self._rpc.scans.GetRecords, request)
            # Asking again would get the same answer for ever.
            if len(reply.deferred_ids) == len(request.ids):
                raise AmbiguousIdError(
                    f"one of the ids {list(request.ids)} names more records than a reply holds; "
                    "pass params to pick fewer"
                )
            found += map(to_record, reply.records)
            wanted[:_IDS_PER_CALL] = reply.deferred_ids
        return found

    async def gaps(self) -> AsyncIterator[v1.Gap]:
        """Every walk that failed or is unproven, the failed ones first."""
        request = v1.ListGapsRequest(scan_id=self.id)
        async for page in self._rpc.pages(self._rpc.scans.ListGaps, request):
            for gap in page.gaps:
                yield gap

    async def journal(
        self, *, from_sequence: int = 0, failed_only: bool = False
    ) -> AsyncIterator[v1.JournalEntry]:
        """The requests that the scan sent, oldest first."""
        request = v1.ReadJournalRequest(
            scan_id=self.id, from_sequence=from_sequence, failed_only=failed_only
        )
        async for page in self._rpc.pages(self._rpc.scans.ReadJournal, request):
            for entry in page.entries:
                yield entry

    async def seal(self, job: str, *, idempotent: bool = False) -> AsyncWorklist:
        """Freezes the stopped scan's records, less those that `job` has already acted on."""
        request = v1.SealWorklistRequest(scan_id=self.id, job=job, idempotent=idempotent)
        reply = await self._rpc.call(self._rpc.worklists.SealWorklist, request)
        return AsyncWorklist(self._rpc, reply.worklist.worklist_id)


async def collect(scan: AsyncScan) -> list[Record]:
    """Reads a new scan to its end, and confirms once nothing can keep the records back."""
    while await scan._read_page():
        pass
    records = list(scan._waiting)
    # Only a scan of one walk can replace a record. With many, equal ids are different records.
    if any(record.replaces_earlier for record in records):
        records = list({record.id: record for record in records}.values())
    if scan.status.exhaustive:
        await scan._confirm()
        return records
    report = await scan.report()
    if ref := scan._confirm_ref:
        await scan._confirm()
        # The report goes out with the records, so it must stand after them, whatever fails now.
        with suppress(PagewardenError):
            report = await scan.report()
        report.unread_ref, report.records_unconfirmed = ref, 0
    raise PartialScanError(report, records)
