"""The caller of a scan of many walks. It also notes the gaps, and tries those walks again."""

import dataclasses
import json
from typing import Any

from agent import Agent, Stop
from harness.caller import enum_name
from tree_plan import Path, path_of

COVERAGE = ["walks", "exhaustive", "unproven", "failed", "pending"]


@dataclasses.dataclass
class TreeStop(Stop):
    coverage: dict[str, int]
    gaps: list[tuple[Path, str]]  # Each with its reason.
    ended: set[Path]  # By upstream, at the time.


class TreeAgent(Agent):
    def name_of(self, item: Any) -> Path:
        return (*path_of(item.params), int(item.id))

    def _keep(self, record: Any) -> None:
        data = json.loads(record.json)
        path = (*path_of(data["_params"]), int(record.id))
        self.story.readings[-1].append(path)
        self.story.foreign_records += data["tag"] != self.plan.tag
        attached = [tuple(hook["path"]) for hook in data.get("_with", {}).get("hooks", [])]
        if tuple(data["path"]) != path or attached != self.plan.records(path):
            self.story.garbled.append(record.json)

    def _stop_at(self, status: Any) -> TreeStop:
        with self.truth.lock:
            ended = set(self.truth.ended)
        gaps = self.call("ListGaps", scan_id=self.story.scan_id).gaps
        return TreeStop(
            **vars(super()._stop_at(status)),
            coverage={name: getattr(status.coverage, name) for name in COVERAGE},
            gaps=[(path_of(gap.params), enum_name(gap, "reason")) for gap in gaps],
            ended=ended,
        )

    def _prepare_to_resume(self) -> bool:
        *earlier, stop = self.story.stops
        if stop.reason != "INCOMPLETE_COVERAGE":
            return super()._prepare_to_resume()
        if self.plan.mended:
            with self.truth.lock:
                self.truth.defects.clear()
            return True
        # Defects that stay are tried twice, and a sound list until it is read.
        tried = any(each.reason == stop.reason for each in earlier)
        return not tried or any(path not in self.plan.defects for path, _ in stop.gaps)
