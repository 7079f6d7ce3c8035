import copy
import os
import uuid
from collections.abc import AsyncIterator, Iterable, Mapping
from datetime import datetime, timedelta
from typing import Self

from .. import v1
from .._transport import File, check_address, credentials_for, end_user_metadata
from .._values import Answer, Record, to_duration, to_params, to_query, to_table, to_timestamp
from .answer import ask, read_whole
from .connection import AsyncConnection
from .scan import AsyncScan, collect
from .worklist import AsyncWorklist


class AsyncClient:
    """A connection to Pagewarden, opened on the first call.

    `address`, `token` and `ca_file` default to PAGEWARDEN_SERVER (else 127.0.0.1:7420),
    PAGEWARDEN_TOKEN and PAGEWARDEN_CA_FILE. Unless `tls` says otherwise, only a loopback address
    with no certificate files goes without TLS. Each attempt at a call may take `timeout` seconds.
    A call that is safe to repeat is repeated for `patience` seconds while it is UNAVAILABLE.
    """

    def __init__(
        self,
        address: str | None = None,
        *,
        token: str | None = None,
        tls: bool | None = None,
        ca_file: File | None = None,
        cert_file: File | None = None,
        key_file: File | None = None,
        timeout: float = 60,
        patience: float = 10,
    ) -> None:
        address = address or os.environ.get("PAGEWARDEN_SERVER") or "127.0.0.1:7420"
        check_address(address)
        if token is None:
            token = os.environ.get("PAGEWARDEN_TOKEN", "")
        credentials = credentials_for(address, tls, ca_file, cert_file, key_file)
        # A token read from a file ends in a newline, which a header cannot hold.
        self.connection = AsyncConnection(address, credentials, token.strip(), timeout, patience)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self.connection.close()

    def for_end_user(self, name: str, upstream_tokens: Mapping[str, str] | None = None) -> Self:
        """A client that acts for one of the host program's users, and sees only that user's scans.

        `upstream_tokens` holds the user's tokens for `auth: caller`, by source or provider. The
        new client shares this one's connection, so closing it does nothing.
        """
        client = copy.copy(self)
        client.connection = self.connection.borrow(end_user_metadata(name, upstream_tokens or {}))
        return client

    async def scan(
        self,
        source: str | v1.Query,
        params: Mapping[str, object] | None = None,
        *,
        across: Iterable[str] | None = None,
        with_: Iterable[str] | None = None,
        each: Mapping[str, Iterable[object]] | None = None,
        budget: v1.Budget | None = None,
        purpose: str = "",
        background: bool = False,
        request_id: str = "",
        label: str = "",
        keep: float | timedelta | None = None,
    ) -> AsyncScan:
        """Starts a scan of a source, or of a whole Query with filters and aggregates.

        One scan can walk many lists: the source under each record of the parents `across`, nearest
        first, and for `each` value of a parameter. `with_` attaches children to each record.

        Once it has stopped, `label` stands for its id, and "LABEL~1" for the scan before. `keep`
        is how long it is kept, as seconds or a timedelta.
        """
        request = v1.StartScanRequest(
            query=to_query(source, params, across, with_, each),
            budget=budget,
            purpose=purpose,
            background=background,
            label=label,
            keep=to_duration(keep),
            # Without an id, repeating the call could start a second scan.
            request_id=request_id or uuid.uuid4().hex,
        )
        reply = await self.connection.call(self.connection.scans.StartScan, request)
        return AsyncScan(self.connection, reply.scan_id, reply.next_ref)

    async def collect_all(
        self,
        source: str | v1.Query,
        params: Mapping[str, object] | None = None,
        *,
        across: Iterable[str] | None = None,
        with_: Iterable[str] | None = None,
        each: Mapping[str, Iterable[object]] | None = None,
        budget: v1.Budget | None = None,
        purpose: str = "",
        label: str = "",
        keep: float | timedelta | None = None,
    ) -> list[Record]:
        """Every record that the query keeps, or PartialScanError if the scan is not exhaustive."""
        if isinstance(source, v1.Query) and source.aggregates_only:
            raise ValueError("aggregates_only delivers no records; use scan and its report")
        query = to_query(source, params, across, with_, each)
        scan = await self.scan(query, budget=budget, purpose=purpose, label=label, keep=keep)
        return await collect(scan)

    async def sql(
        self,
        statement: str,
        tables: Mapping[str, str | v1.Query] | None = None,
        *,
        verify: bool = False,
        budget: v1.Budget | None = None,
        purpose: str = "",
    ) -> Answer:
        """Every row of one SQLite SELECT, or PartialAnswerError if a table is not exhaustive.

        Each of `tables` is a scan's id, a label or a Query. Any other table is the source of that
        name. Queries and sources are scanned first, and share `budget`. With `verify` they are
        walked twice where that is needed for proof.
        """
        request = v1.AskRequest(
            sql=statement,
            tables={name: to_table(records) for name, records in (tables or {}).items()},
            verify=verify,
            budget=budget,
            purpose=purpose,
            request_id=uuid.uuid4().hex,
        )
        return await ask(self.connection, request)

    async def diff(self, old: str, new: str) -> Answer:
        """What changed between two stopped scans of one query, each named by its id or label.

        Raises PartialAnswerError unless both are exhaustive.
        """
        request = v1.DiffScansRequest(old_scan_id=old, new_scan_id=new)
        reply = await self.connection.call(self.connection.scans.DiffScans, request)
        return await read_whole(self.connection, reply.answer)

    def open_scan(self, scan_id: str, ref: str = "") -> AsyncScan:
        """A scan that was started earlier. Reading begins at `ref`, or at its first record."""
        return AsyncScan(self.connection, scan_id, ref or None)

    def open_worklist(self, worklist_id: str) -> AsyncWorklist:
        return AsyncWorklist(self.connection, worklist_id)

    async def list_sources(self, search: str = "") -> list[v1.SourceInfo]:
        """The caller's sources whose name or description has each word of `search`."""
        request = v1.ListSourcesRequest(search=search, page_size=1000)
        pages = self.connection.pages(self.connection.scans.ListSources, request)
        return [source async for page in pages for source in page.sources]

    async def describe_source(
        self, source: str, params: Mapping[str, object] | None = None
    ) -> v1.DescribeSourceResponse:
        """A source with its records' fields. With no earlier scan, it reads a page with `params`."""
        request = v1.DescribeSourceRequest(source=source, params=to_params(params))
        reply: v1.DescribeSourceResponse = await self.connection.call(
            self.connection.scans.DescribeSource, request
        )
        return reply

    async def list_scans(
        self,
        *,
        state: v1.Completion.ValueType = v1.COMPLETION_UNSPECIFIED,
        source: str = "",
        principal: str = "",
        stop_reason: v1.StopReason.ValueType = v1.STOP_REASON_UNSPECIFIED,
        verdict: v1.Verdict.ValueType = v1.VERDICT_UNSPECIFIED,
        throttled: bool = False,
        search: str = "",
        since: datetime | timedelta | None = None,
        page_size: int = 0,
    ) -> AsyncIterator[v1.ScanSummary]:
        """The scans that this caller may see and that meet every filter, newest first.

        `search` is a scan's whole id or label. `since` is the earliest start, or how long ago.
        """
        request = v1.ListScansRequest(
            state=state,
            source=source,
            principal=principal,
            stop_reason=stop_reason,
            verdict=verdict,
            throttled=throttled,
            search=search,
            since=to_timestamp(since),
            page_size=page_size,
        )
        async for page in self.connection.pages(self.connection.scans.ListScans, request):
            for scan in page.scans:
                yield scan

    async def count_scans(
        self, *, since: datetime | timedelta | None = None
    ) -> v1.CountScansResponse:
        """How many of those scans each source has of each verdict, the worst source first."""
        request = v1.CountScansRequest(since=to_timestamp(since))
        reply: v1.CountScansResponse = await self.connection.call(
            self.connection.scans.CountScans, request
        )
        return reply

    async def list_worklists(
        self, *, awaits_approval: bool = False, page_size: int = 0
    ) -> AsyncIterator[v1.Worklist]:
        """The worklists that this caller may see, newest first."""
        request = v1.ListWorklistsRequest(awaits_approval=awaits_approval, page_size=page_size)
        async for page in self.connection.pages(self.connection.worklists.ListWorklists, request):
            for worklist in page.worklists:
                yield worklist
