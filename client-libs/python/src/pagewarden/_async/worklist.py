import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping

from .. import v1
from .._values import to_duration, to_params, to_seconds
from ..errors import WorklistBlockedError
from .connection import AsyncConnection

# A longer wait, in seconds, is for the caller to decide on.
_LONGEST_WAIT = 60


class AsyncWorklist:
    """The records of a scan, handed out so that a job acts on each once."""

    def __init__(self, connection: AsyncConnection, worklist_id: str) -> None:
        self.id = worklist_id
        self._rpc = connection

    async def work_through(
        self,
        act: Callable[[v1.Item], Awaitable[v1.Outcome.ValueType]],
        *,
        hold: float | None = None,
    ) -> v1.ItemCounts:
        """Claims items one at a time and files the outcome of `act`, until none is waiting.

        If `act` raises, so does this. That item gets no receipt and falls into doubt after
        `hold` seconds, since the action may have happened.
        """
        while True:
            claim = await self.claim(hold=hold)
            for item in claim.items:
                await self.file_receipt(item, await act(item))
            if claim.items:
                continue
            if not claim.counts.waiting:
                return claim.counts
            wait = to_seconds(claim.retry_after)
            if claim.obstacle and not 0 < wait <= _LONGEST_WAIT:
                error = WorklistBlockedError(claim.obstacle)
                error.retryable, error.retry_after = wait > 0, wait or None
                raise error
            await asyncio.sleep(wait)

    async def get(self) -> v1.Worklist:
        request = v1.GetWorklistRequest(worklist_id=self.id)
        reply: v1.GetWorklistResponse = await self._rpc.call(
            self._rpc.worklists.GetWorklist, request
        )
        return reply.worklist

    async def items(
        self, state: v1.ItemState.ValueType = v1.ITEM_STATE_UNSPECIFIED
    ) -> AsyncIterator[v1.Item]:
        request = v1.ListItemsRequest(worklist_id=self.id, state=state)
        async for page in self._rpc.pages(self._rpc.worklists.ListItems, request):
            for item in page.items:
                yield item

    async def approve(self, note: str = "") -> v1.Worklist:
        """Accepts a worklist whose scan was not exhaustive. For approvers."""
        return (await self.try_approve(note)).worklist

    async def try_approve(self, note: str = "") -> v1.ApproveWorklistResponse:
        """Like `approve`, with `already_approved` to say that it and its note changed nothing."""
        request = v1.ApproveWorklistRequest(worklist_id=self.id, note=note)
        reply: v1.ApproveWorklistResponse = await self._rpc.call(
            self._rpc.worklists.ApproveWorklist, request
        )
        return reply

    async def claim(
        self, max_items: int = 1, *, hold: float | None = None
    ) -> v1.ClaimItemsResponse:
        """Never repeated: the items of a lost reply fall into doubt, which the caller must know."""
        request = v1.ClaimItemsRequest(
            worklist_id=self.id, max_items=max_items, hold=to_duration(hold)
        )
        reply: v1.ClaimItemsResponse = await self._rpc.call(
            self._rpc.worklists.ClaimItems, request, repeatable=False
        )
        return reply

    async def file_receipt(
        self, item: v1.Item, outcome: v1.Outcome.ValueType, note: str = ""
    ) -> v1.Item:
        request = v1.FileReceiptRequest(
            worklist_id=self.id,
            id=item.id,
            claim_token=item.claim_token,
            outcome=outcome,
            note=note,
        )
        reply: v1.FileReceiptResponse = await self._rpc.call(
            self._rpc.worklists.FileReceipt, request
        )
        return reply.item

    async def settle(
        self,
        item_id: str,
        *,
        note: str,
        outcome: v1.Outcome.ValueType = v1.OUTCOME_UNSPECIFIED,
        offer_again: bool = False,
        params: Mapping[str, object] | None = None,
    ) -> v1.Item:
        """Decides an item in doubt, with either `outcome` or `offer_again`. For approvers.

        If several items have the id, `params` holds enough of the item's own to tell which.
        """
        request = v1.SettleItemRequest(
            worklist_id=self.id,
            id=item_id,
            outcome=outcome,
            offer_again=offer_again,
            note=note,
            params=to_params(params),
        )
        reply: v1.SettleItemResponse = await self._rpc.call(
            self._rpc.worklists.SettleItem, request, repeatable=False
        )
        return reply.item
