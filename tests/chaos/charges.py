"""Compares a scan's final count of requests with its journal, and with what upstream saw."""

import dataclasses
import itertools
from collections.abc import Iterator
from typing import Any

from harness.caller import CallError, enum_name
from oracle import OVERSPENT, UNACCOUNTED

ANSWERED, UNKNOWN, AHEAD = "answered", "unknown", "charged ahead"


@dataclasses.dataclass
class Account:
    seen: int  # By upstream, before the rest was read.
    charged: int = 0
    journal: list[str] | None = None  # What became of each request, if the scan has stopped.


def _journal(agent: Any) -> list[str]:
    fates, token = [], ""
    while True:
        page = agent.call(
            "ReadJournal", scan_id=agent.story.scan_id, page_size=1000, page_token=token
        )
        fates += [
            ANSWERED if entry.status else AHEAD if AHEAD in entry.note else UNKNOWN
            for entry in page.entries
            if enum_name(entry, "kind") == "REQUEST"
        ]
        if not (token := page.next_page_token):
            return fates


def read_account(agent: Any) -> Account:
    """For when all faults have healed."""
    account = Account(seen=agent.truth.requests)
    try:
        status = agent.call("Report", scan_id=agent.story.scan_id).report.status
    except CallError as error:
        if error.reason != "SCAN_NOT_FOUND":
            raise
        return account
    account.charged = status.progress.requests
    if status.HasField("stop"):
        account.journal = _journal(agent)
    return account


def violations(
    truth: Any, account: Account, lost_charges: bool, may_leave_ahead: bool
) -> Iterator[tuple[str, str]]:
    """Only a fault may leave a charge ahead, and only in a scan of one walk."""
    if not lost_charges:
        yield from ((OVERSPENT, detail) for detail in truth.overspent[:1])
        if account.seen > account.charged:
            yield OVERSPENT, f"upstream saw {account.seen}, and {account.charged} stay charged"
    if (journal := account.journal) is None:
        return
    if len(journal) != account.charged:
        yield UNACCOUNTED, f"{account.charged} are charged, and the journal has {len(journal)}"
    if (answered := journal.count(ANSWERED)) > truth.requests:
        yield UNACCOUNTED, f"the journal has {answered} answers, and upstream gave {truth.requests}"
    if AHEAD in journal and not may_leave_ahead:
        yield UNACCOUNTED, "a charge ahead was not given back"
    if (AHEAD, AHEAD) in itertools.pairwise(journal):
        yield UNACCOUNTED, "more than one request was charged ahead"
