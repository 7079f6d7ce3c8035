"""What really happened to one scan's collection, as upstream knows it."""

import bisect
import random
import threading

MOST_CHANGES = 10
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
        self.requests = 0
        self.overspent = []
        # The caller raises this before it asks the service to, so it is never the lower one.
        self.budget = plan.budget(0)
        self._ever = set(self.ids)
        self._positions = set()
        self._changes_left = MOST_CHANGES if plan.changes else 0

    def note_request(self, position):
        self.requests += 1
        self._positions.add(position)
        for limit, used in ("max_requests", self.requests), ("max_pages", len(self._positions)):
            if used > self.budget[limit]:
                self.overspent.append(f"{used} against {limit} of {self.budget[limit]}")

    def maybe_change(self):
        while self._changes_left and self.dice.random() < 0.4:
            self._changes_left -= 1
            if self.dice.random() < 0.6:
                self.lasting.discard(self.ids.pop(self.dice.randrange(len(self.ids))))
            elif (new := self.dice.randrange(1, self.ids[-1] + SPACING)) not in self._ever:
                self._ever.add(new)
                bisect.insort(self.ids, new)
