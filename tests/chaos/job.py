"""A well-behaved crew: it seals a stopped scan, and acts on each item through any replica."""

import concurrent.futures
import dataclasses
import random
import time
from typing import Any

from harness.caller import CallError, enum_name

WORKERS = 2
HOLD = 0.5  # Seconds. A fault outlasts it, so receipts come late and items fall into doubt.
SHARE_ABANDONED = 0.05  # Of the items: half before the action, and half before its receipt.


@dataclasses.dataclass
class Job:
    """What one crew saw and did. A record goes by the name that it has in Story.readings."""

    began: float = 0
    ended: float = 0
    gone: set = dataclasses.field(default_factory=set)  # From upstream, before the seal.
    exhaustive: bool = False
    awaited_approval: bool = False
    actions: list = dataclasses.field(default_factory=list)  # Each a record and its key.
    states: list = dataclasses.field(default_factory=list)  # Each a record and its last state.
    counts: dict = dataclasses.field(default_factory=dict)
    settled: int = 0
    errors: list = dataclasses.field(default_factory=list)
    finished: bool = False
    stuck: bool = False


class Crew:
    def __init__(self, agent: Any, seed: int) -> None:
        self.job = Job(began=time.monotonic(), gone=agent.truth.gone())
        self._agent = agent
        self._dice = random.Random(f"{seed} crew {agent.plan.tag}")
        self._worklist_id = ""

    def run(self) -> None:
        try:
            self._seal()
            self._work_through()
        except CallError as error:
            self.job.errors.append(error.reason)
        except TimeoutError:
            self.job.stuck = True
        finally:
            self.job.ended = time.monotonic()

    def _call(self, name: str, **fields: object) -> Any:
        return self._agent.call(name, worklist_id=self._worklist_id, **fields)

    def _seal(self) -> None:
        agent = self._agent
        sealed = agent.call("SealWorklist", scan_id=agent.story.scan_id, job=agent.plan.tag)
        self._worklist_id = sealed.worklist.worklist_id
        self.job.exhaustive = sealed.worklist.exhaustive
        self.job.awaited_approval = sealed.worklist.awaits_approval
        if self.job.awaited_approval:
            self._call("ApproveWorklist")

    def _work_through(self) -> None:
        """Items are settled only between shifts, when nobody can be about to act on one."""
        while True:
            with concurrent.futures.ThreadPoolExecutor(WORKERS) as pool:
                for shift in [pool.submit(self._shift) for _ in range(WORKERS)]:
                    shift.result()
            items = self._call("ListItems", page_size=1000).items
            states = [enum_name(item, "state") for item in items]
            if set(states) <= {"RECEIPTED", "SET_ASIDE"}:
                break
            for item, state in zip(items, states):
                if state == "IN_DOUBT":
                    self._settle(item)
            time.sleep(HOLD / 2)
        self.job.states = list(zip(map(self._agent.name_of, items), states))
        counts = self._call("GetWorklist").worklist.counts
        self.job.counts = {field.name: count for field, count in counts.ListFields()}
        self.job.finished = True

    def _shift(self) -> None:
        # A version check that a fault cuts off keeps its item for the call's time and the request's.
        while items := self._call("ClaimItems", timeout=5, max_items=3, hold=f"{HOLD}s").items:
            for item in items:
                luck = self._dice.random()
                if luck > SHARE_ABANDONED / 2:
                    self.job.actions.append((self._agent.name_of(item), item.idempotency_key))
                    time.sleep(self._agent.plan.latency)
                if luck > SHARE_ABANDONED:
                    self._file(item)

    def _file(self, item: Any) -> None:
        try:
            self._call(
                "FileReceipt", id=item.id, claim_token=item.claim_token, outcome="OUTCOME_DONE"
            )
        except CallError as error:
            self.job.errors.append(error.reason)

    def _settle(self, item: Any) -> None:
        acted = (self._agent.name_of(item), item.idempotency_key) in self.job.actions
        verdict = {"outcome": "OUTCOME_DONE"} if acted else {"offer_again": True}
        self.job.settled += 1
        try:
            self._call("SettleItem", id=item.id, params=dict(item.params), note="chaos", **verdict)
        except CallError as error:
            # A try whose reply was lost may have settled it already.
            if error.reason != "WRONG_STATE":
                raise
