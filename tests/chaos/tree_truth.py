"""One scan's organisations, repositories and hooks, and what upstream has served of them."""

import random
import threading

from harness.web import Response
from tree_plan import Path, TreePlan, path_of


class TreeTruth:
    def __init__(self, plan: TreePlan, seed: int) -> None:
        self.plan = plan
        self.lock = threading.Lock()
        self.dice = random.Random(f"{seed} upstream {plan.tag}")
        self.defects = dict(plan.defects)  # Those that are not mended yet.
        self.served: set[Path] = set()
        self.ended: set[Path] = set()  # The lists whose last page was served.
        self.requests = 0
        self.overspent: list[str] = []
        self.budget = plan.budget(0)

    def note_request(self, _position: object) -> None:
        """Pages are not counted here: one that was lost leaves its room to any other walk."""
        self.requests += 1
        if self.requests > (most := self.budget["max_requests"]):
            self.overspent.append(f"{self.requests} against max_requests of {most}")

    def wanted(self) -> set[Path]:
        return self.plan.wanted()

    def gone(self) -> set[Path]:
        return set()

    def page(self, query: dict[str, str]) -> Response:
        path, start, limit = path_of(query), int(query.get("after", 0)), int(query["limit"])
        records = self.plan.records(path)
        page, more = records[start : start + limit], start + limit < len(records)
        is_sound = more and start < self.plan.sound_pages * limit
        defect = None if is_sound else self.defects.get(path)
        if defect in ("denied", "vanished"):
            return Response({}, 403 if defect == "denied" else 404)

        self.served.update(page)
        cursor = str(start + limit) if more else None
        if defect == "looping":
            cursor = str(start)
        elif not more:
            self.ended.add(path)
        data = [{"id": each[-1], "path": each, "tag": self.plan.tag} for each in page]
        return Response({"data": data, "next": cursor})
