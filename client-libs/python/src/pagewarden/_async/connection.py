import asyncio
import copy
from collections.abc import AsyncIterator
from functools import cached_property
from typing import Any, Self

import grpc
from google.protobuf.message import Message

from .._advice import advise
from .._status import to_error
from .._transport import CHANNEL_OPTIONS, Backoff, Metadata
from ..v1.scan_service_pb2_grpc import ScanServiceStub
from ..v1.worklist_service_pb2_grpc import WorklistServiceStub


class AsyncConnection:
    """The generated stubs, and calls that add the token, the deadline, repeats and typed errors."""

    def __init__(
        self,
        address: str,
        credentials: grpc.ChannelCredentials | None,
        token: str,
        timeout: float,
        patience: float,
    ) -> None:
        self._address = address
        self._credentials = credentials
        self._authorization: Metadata = (("authorization", f"Bearer {token}"),) if token else ()
        self._metadata = self._authorization
        # The connection whose channel this one borrows, if any.
        self._owner: Self | None = None
        self._timeout = timeout
        self._patience = patience

    def borrow(self, metadata: Metadata) -> Self:
        """Shares the channel, and sends `metadata` in place of any that this one was given."""
        borrower = copy.copy(self)
        borrower._owner = self._owner or self
        borrower._metadata = self._authorization + metadata
        return borrower

    # Made on first use, since an asyncio channel belongs to the loop that it was made in.
    @cached_property
    def _channel(self) -> grpc.aio.Channel:
        if self._credentials is None:
            return grpc.aio.insecure_channel(self._address, CHANNEL_OPTIONS)
        return grpc.aio.secure_channel(self._address, self._credentials, CHANNEL_OPTIONS)

    @cached_property
    def scans(self) -> ScanServiceStub:
        return self._owner.scans if self._owner else ScanServiceStub(self._channel)

    @cached_property
    def worklists(self) -> WorklistServiceStub:
        return self._owner.worklists if self._owner else WorklistServiceStub(self._channel)

    async def close(self) -> None:
        if not self._owner:
            await self._channel.close()

    async def call(self, method: Any, request: Message, *, repeatable: bool = True) -> Any:
        backoff = Backoff(self._patience if repeatable else 0)
        while True:
            try:
                return await method(request, metadata=self._metadata, timeout=self._timeout)
            except grpc.RpcError as failure:
                await self._pause_or_raise(backoff, failure)

    async def pages(self, method: Any, request: Any) -> AsyncIterator[Any]:
        """Follows page tokens."""
        while True:
            page = await self.call(method, request)
            yield page
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    async def stream(self, method: Any, request: Message) -> AsyncIterator[Any]:
        """Has no deadline, and opens the stream again if it breaks."""
        backoff = Backoff(self._patience)
        while True:
            replies = method(request, metadata=self._metadata)
            try:
                async for reply in replies:
                    backoff = Backoff(self._patience)
                    yield reply
                return
            except grpc.RpcError as failure:
                await self._pause_or_raise(backoff, failure)
            finally:
                replies.cancel()

    async def _pause_or_raise(self, backoff: Backoff, failure: grpc.RpcError) -> None:
        error = to_error(failure)
        pause = backoff.pause_after(error)
        if pause is None:
            tls = self._credentials is not None
            advise(error, self._address, tls=tls, has_token=bool(self._authorization))
            raise error from None
        await asyncio.sleep(pause)
