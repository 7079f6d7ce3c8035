"""The related sources, and the random choice of what a scan of many walks asks and meets."""

import dataclasses
import random

from plan import AMPLE

# The ids from an organisation downwards. It names a record, and also the list below that record.
Path = tuple[int, ...]

PAGE_SIZE = 3
PARAMS = ["org", "repo"]

_LIST = {
    "consistency": "stable",
    "pagination": {"style": "cursor", "next": "/next", "to": "after"},
    "page_size": {"to": "limit", "default": PAGE_SIZE, "max": PAGE_SIZE},
    "concurrency": 4,
}
_TAG = {"tag": {"required": True}}

SOURCES = {
    "orgs": _LIST,
    "repos": _LIST | {"params": _TAG | {"org": {}}, "parents": {"orgs": {"org": "/id"}}},
    "hooks": _LIST
    | {"params": _TAG | {"org": {}, "repo": {}}, "parents": {"repos": {"repo": "/id"}}},
}

# What can be wrong with a list, and the reason that its gap must give.
DEFECTS = {
    "denied": "UPSTREAM_DENIED",
    "vanished": "UPSTREAM_REJECTED",
    "looping": "CURSOR_REPEATED",
}


def path_of(params: dict[str, str]) -> Path:
    return tuple(int(params[name]) for name in PARAMS if name in params)


@dataclasses.dataclass(frozen=True)
class TreePlan:
    tag: str
    sizes: dict[Path, int]  # Of every list. Each numbers its records from 1, so ids recur.
    defects: dict[Path, str] = dataclasses.field(default_factory=dict)
    sound_pages: int = 0  # What a defective list serves first, short of its last page.
    mended: bool = False  # The defects go once the scan has named them.
    attaches: bool = False  # Repositories with their hooks, instead of hooks across repositories.
    only_empty: bool = False  # Of those, the ones with no hook.
    latency: float = 0
    background: bool = False
    waits_for_stop: bool = False
    reply_size: int = 0
    min_records: int = 0
    tight: str = ""
    allowance: int = 0
    resumes: bool = False
    works: bool = False

    def query(self) -> dict[str, object]:
        query: dict[str, object] = {"params": {"tag": self.tag}}
        if not self.attaches:
            return query | {"source": "hooks", "across": ["repos", "orgs"]}
        if self.only_empty:
            query["where"] = [{"field": "_with.hooks", "op": "OPERATOR_EMPTY"}]
        return query | {"source": "repos", "across": ["orgs"], "with": ["hooks"]}

    def budget(self, resumptions: int) -> dict[str, int]:
        tight = {self.tight: self.allowance * (resumptions + 1)} if self.tight else {}
        return AMPLE | tight

    def records(self, path: Path) -> list[Path]:
        return [(*path, number + 1) for number in range(self.sizes.get(path, 0))]

    def wanted(self) -> set[Path]:
        """The true answer."""
        repos = [path for path in self.sizes if len(path) == 2]
        if self.attaches:
            return {repo for repo in repos if not (self.only_empty and self.sizes[repo])}
        return {hook for repo in repos for hook in self.records(repo)}


def draw(tag: str, dice: random.Random) -> TreePlan:
    sizes: dict[Path, int] = {(): dice.randint(2, 4)}
    for org in range(1, sizes[()] + 1):
        sizes[org,] = dice.randint(0, 5)
        for repo in range(1, sizes[org,] + 1):
            sizes[org, repo] = dice.choice([0, 0, 2, 3, 5, 8])
    odds = dice.choice([0, 0.15, 0.3])
    defects = {
        # An empty page that says to go on is invalid before it can loop.
        path: dice.choice(list(DEFECTS) if size else ["denied", "vanished"])
        for path, size in sizes.items()
        if path and dice.random() < odds
    }
    attaches, background = dice.random() < 0.5, dice.random() < 0.5
    tight = dice.choice(["", "", "max_pages", "max_records", "max_requests"])
    return TreePlan(
        tag=tag,
        sizes=sizes,
        defects=defects,
        sound_pages=dice.randint(0, 2),
        mended=dice.random() < 0.6,
        attaches=attaches,
        only_empty=attaches and dice.random() < 0.5,
        latency=dice.choice([0.05, 0.1, 0.3]),
        background=background,
        waits_for_stop=background and dice.random() < 0.5,
        reply_size=dice.choice([0, 0, 4, 11]),
        tight=tight,
        allowance=dice.randint(2, 5)
        if attaches and tight == "max_records"
        else dice.randint(5, 12),
        resumes=dice.random() < 0.8,
        works=dice.random() < 0.2,
    )
