"""A well-behaved caller: it runs one scan through any replica and notes all that it was told."""

import dataclasses
import json
import random
import time
from typing import Any

from harness.caller import CallError, stop_reason

# The last three are gRPC's own, from a replica that is dead or frozen.
RETRIED = {"STORE_UNAVAILABLE", "UNAVAILABLE", "DEADLINE_EXCEEDED", "CANCELLED"}
PATIENCE = 240  # Seconds for one scan. Only a scan that is stuck comes near it.
MOST_RESUMPTIONS = 60


@dataclasses.dataclass
class Stop:
    reason: str
    exhaustive: bool
    kept: int
    used: dict  # By the name of the limit.
    budget: dict
    requests_seen: int  # By upstream, at the time.
    ids: list  # All that the caller held then.


@dataclasses.dataclass
class Story:
    """What one caller saw."""

    began: float = 0
    ended: float = 0
    scan_id: str = ""
    readings: list = dataclasses.field(default_factory=lambda: [[]])  # A new one after each loss.
    stops: list = dataclasses.field(default_factory=list)
    errors: list = dataclasses.field(default_factory=list)
    foreign_records: int = 0
    garbled: list = dataclasses.field(default_factory=list)  # With the wrong _params or _with.
    changed_replies: int = 0
    retried_calls: int = 0
    resumptions: int = 0
    finished: bool = False
    stuck: bool = False


class Agent:
    def __init__(self, fleet, truth, seed):
        self.fleet, self.truth, self.plan = fleet, truth, truth.plan
        self.story = Story(began=time.monotonic())
        self.deadline = self.story.began + PATIENCE
        self._dice = random.Random(f"{seed} agent {self.plan.tag}")

    def run(self):
        try:
            self._scan()
        except CallError as error:
            self.story.errors.append(error.reason)
        except TimeoutError:
            self.story.stuck = True
        finally:
            self.story.ended = time.monotonic()

    def _scan(self):
        handle = self.call(
            "StartScan",
            query=self.plan.query(),
            budget=self.truth.budget,
            background=self.plan.background,
            request_id=self.plan.tag,
        )
        self.story.scan_id = handle.scan_id
        ref = handle.next_ref
        while ref:
            if self.plan.waits_for_stop:
                while not self._report().status.HasField("stop"):
                    time.sleep(0.2)
            try:
                ref = self._resume(self._read(ref))
            except CallError as error:
                if error.reason != "INVALID_REF":
                    raise
                self.story.errors.append(error.reason)
                self.story.readings.append([])
                ref = self._report().first_ref
        self.story.finished = True

    def _report(self):
        return self.call("Report", scan_id=self.story.scan_id).report

    def _read(self, ref):
        """Reads to the scan's stop, and returns the last reply."""
        while ref:
            reply = self._next_page(ref)
            if self._dice.random() < 0.1:
                # As if the reply had been lost on its way.
                lost, reply = reply, self._next_page(ref)
                pairs = zip(lost.records, reply.records)
                self.story.changed_replies += any(
                    (a.id, a.json) != (b.id, b.json) for a, b in pairs
                )
            for record in reply.records:
                self._keep(record)
            ref = reply.next_ref
        self.story.stops.append(self._stop_at(reply.status))
        return reply

    def name_of(self, item: Any) -> Any:
        """What Story.readings calls the record of a worklist's item."""
        return int(item.id)

    def _keep(self, record: Any) -> None:
        self.story.readings[-1].append(int(record.id))
        self.story.foreign_records += json.loads(record.json)["tag"] != self.plan.tag

    def _next_page(self, ref):
        # A short wait, so that another replica is asked while the lease holder is frozen.
        sizes = {"max_records": self.plan.reply_size, "min_records": self.plan.min_records}
        return self.call("NextPage", timeout=1, ref=ref, **sizes)

    def _stop_at(self, status: Any) -> Stop:
        progress = status.progress
        return Stop(
            reason=stop_reason(status),
            exhaustive=status.exhaustive,
            kept=progress.records_matched,
            used={
                "max_pages": progress.pages,
                "max_records": progress.records_inspected,
                "max_requests": progress.requests,
            },
            budget=self.truth.budget,
            requests_seen=self.truth.requests,
            ids=list(self.story.readings[-1]),
        )

    def _prepare_to_resume(self) -> bool:
        """Returns whether to go on from the last stop."""
        if self.story.stops[-1].reason == "UPSTREAM_DENIED":
            self.truth.flaw = ""
        return self.plan.resumes or not self.story.stops[-1].reason.endswith("LIMIT_EXCEEDED")

    def _resume(self, last):
        """Returns where to read on, or nothing if the scan is over."""
        if not last.resume_ref or not self._prepare_to_resume():
            return ""
        if self.story.resumptions == MOST_RESUMPTIONS:
            raise TimeoutError
        self.story.resumptions += 1
        self.truth.budget = self.plan.budget(self.story.resumptions)
        try:
            self.call(
                "ResumeScan", scan_id=self.story.scan_id, budget=self.truth.budget, purpose="chaos"
            )
        except CallError as error:
            # A try whose reply was lost may have run the scan to its next stop already.
            if error.reason != "NOT_RESUMABLE":
                raise
        return last.resume_ref

    def call(self, name, timeout=60, **fields):
        """Through any replica, until one answers."""
        while time.monotonic() < self.deadline and not self.fleet.closed:
            try:
                return self._dice.choice(self.fleet.callers).call(name, timeout=timeout, **fields)
            except CallError as error:
                if error.reason not in RETRIED:
                    raise
                if error.reason == "DEADLINE_EXCEEDED":
                    timeout = min(2 * timeout, 60)
            self.story.retried_calls += 1
            time.sleep(0.1)
        raise TimeoutError
