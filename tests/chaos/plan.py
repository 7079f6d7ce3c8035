"""The sources, and the random choice of what each scan asks and meets."""

import dataclasses
import random

from rules import FLAWS, RULES

AMPLE = {"max_pages": 400, "max_records": 2000, "max_requests": 800}

_CURSOR = {"style": "cursor", "next": "/next", "to": "after"}
_CHECKED = {"item": {"url": "/item/{tag}/{id}"}}  # A worklist reads each record again.

# A source's name is also its path upstream.
SOURCES = {
    "cursor": {"consistency": "stable", "pagination": _CURSOR} | _CHECKED,
    "link": {"consistency": "stable", "pagination": {"style": "link"}},
    "url": {"consistency": "stable", "pagination": {"style": "url", "next": "/next_url"}},
    "keyset": {
        "consistency": "stable",
        "pagination": {"style": "keyset", "key": "/id", "to": "after"},
    },
    "seam": {"consistency": "stable", "pagination": {"style": "offset", "to": "offset"}},
    "offset": {"pagination": {"style": "offset", "to": "offset", "total": "/total"}} | _CHECKED,
    "page": {"pagination": {"style": "page", "to": "page", "has_more": "/more"}},
    # It ends before its last records, and only its total gives that away.
    "truncated": {"consistency": "stable", "pagination": _CURSOR | {"total": "/total"}},
    "ruled": {"consistency": "stable", "pagination": _CURSOR, "responses": RULES},
}


@dataclasses.dataclass(frozen=True)
class Plan:
    tag: str  # Sent upstream, where it selects the scan's own collection.
    source: str = "cursor"
    size: int = 30
    page_size: int = 5
    latency: float = 0
    changes: bool = False
    verify: bool = False
    only_kept: bool = False
    background: bool = False
    waits_for_stop: bool = False  # Reads nothing till then, so only adoption keeps it going.
    reply_size: int = 0
    min_records: int = 0
    tight: str = ""  # The limit that the scan will meet, if any.
    allowance: int = 0  # That limit, and what each resume adds to it.
    resumes: bool = False
    ends_by_rule: bool = False  # The last page has a cursor too, which leads to a signal.
    flaw: str = ""  # What the page with the middle record signals.
    works: bool = False  # A crew then acts on its records.

    @property
    def stable(self):
        return "consistency" in SOURCES[self.source]

    def query(self):
        query = {
            "source": self.source,
            "params": {"tag": self.tag},
            "page_size": self.page_size,
            "verify": self.verify,
        }
        if self.only_kept:
            query["where"] = [{"field": "kept", "op": "OPERATOR_EQ", "values": ["true"]}]
        return query

    def budget(self, resumptions):
        tight = {self.tight: self.allowance * (resumptions + 1)} if self.tight else {}
        return AMPLE | tight


def draw(tag, dice):
    source = dice.choice([*SOURCES, "ruled", "ruled"])
    flaw = dice.choice(["", "", *FLAWS]) if source == "ruled" else ""
    page_size = dice.randint(3, 8)
    background = dice.random() < 0.5
    tight = dice.choice(["", "", "", "max_pages", "max_records", "max_requests", "max_requests"])
    return Plan(
        tag=tag,
        source=source,
        size=dice.randint(4 * page_size, 12 * page_size),
        page_size=page_size,
        # The slow ones live through several faults.
        latency=dice.choice([0.02, 0.05, 0.1, 0.3]),
        changes=source != "truncated" and not flaw and dice.random() < 0.4,
        verify=dice.random() < (0.1 if "consistency" in SOURCES[source] else 0.7),
        only_kept=dice.random() < 0.25,
        background=background,
        waits_for_stop=background and dice.random() < 0.5,
        reply_size=dice.choice([0, 0, 4, 11]),
        tight=tight,
        allowance=dice.randint(8, 25) if tight == "max_records" else dice.randint(2, 6),
        resumes=dice.random() < 0.7,
        ends_by_rule=source == "ruled" and dice.random() < 0.5,
        flaw=flaw,
        works=dice.random() < 0.2,
    )


def draw_fast(tag: str, dice: random.Random) -> Plan:
    """Only a long run of quick pages has a request charged ahead, and sent during a commit."""
    plan = draw(tag, dice)
    return dataclasses.replace(
        plan,
        size=dice.randint(50, 70) * plan.page_size,
        latency=0.001,
        reply_size=0,
        min_records=dice.choice([0, 200, 200]),
        allowance=dice.randint(20, 40) * (plan.page_size if plan.tight == "max_records" else 1),
        works=False,
    )
