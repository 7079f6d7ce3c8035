"""What really happened to one scan's collection, as upstream knows it."""

import bisect
import random
import threading
import time

from plan import SOURCES

MOST_CHANGES = 10
QUICK = 0.025  # Seconds. A run of answers within this earns a charge ahead.
SPACING = 100  # Between the first ids, so that others can be inserted among them.


def is_kept(number):
    """The value of the field that some queries filter on."""
    return number % 3 != 0


class Truth:
    def __init__(self, plan, seed):
        self.plan = plan
        self.lock = threading.Lock()
        self.dice = random.Random(f"{seed} upstream {plan.tag}")
        self.ids = [SPACING * (n + 1) for n in range(plan.size)]
        self.lasting = set(self.ids)  # There from the start and never deleted.
        self.served = set()
        self.flaw = plan.flaw  # Until it is mended.
        self.flawed_id = self.ids[plan.size // 2]
        self.requests = 0
        self.quick_run = 0  # Of the latest requests, each soon after the one before.
        self.overspent = []
        # The caller raises this before it asks the service to, so it is never the lower one.
        self.budget = plan.budget(0)
        self._ever = set(self.ids)
        self._positions = set()
        self._repeats = 0
        self._last_asked = 0
        self._changes_left = MOST_CHANGES if plan.changes else 0

    def note_request(self, position):
        self.requests += 1
        before, self._last_asked = self._last_asked, time.monotonic()
        self.quick_run = self.quick_run + 1 if self._last_asked - before < QUICK else 0
        self._repeats += position in self._positions
        self._positions.add(position)
        # A request can go out while the page before it is committed. If that commit fails the page
        # is asked for again, and in a collection that has changed it leads somewhere else.
        pages = len(self._positions) - (self._repeats if self.plan.changes else 0)
        for limit, used in ("max_requests", self.requests), ("max_pages", pages):
            if used > self.budget[limit]:
                self.overspent.append(f"{used} against {limit} of {self.budget[limit]}")

    def wanted(self) -> set[int]:
        """What a true answer must hold."""
        return {number for number in self.lasting if is_kept(number) or not self.plan.only_kept}

    def gone(self) -> set[int]:
        """The records that a worklist's version check would not find."""
        with self.lock:
            return self._ever - set(self.ids) if "item" in SOURCES[self.plan.source] else set()

    def maybe_change(self):
        while self._changes_left and self.dice.random() < 0.4:
            self._changes_left -= 1
            if self.dice.random() < 0.6:
                self.lasting.discard(self.ids.pop(self.dice.randrange(len(self.ids))))
            elif (new := self.dice.randrange(1, self.ids[-1] + SPACING)) not in self._ever:
                self._ever.add(new)
                bisect.insort(self.ids, new)
