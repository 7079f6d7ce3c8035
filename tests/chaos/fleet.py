"""Three replicas over one store, and the upstream that they read."""

import contextlib

from harness.service import Secret, Service
from upstream import Upstream

LEASE = 1  # Seconds.
NAMES = ["replica-a", "replica-b", "replica-c"]


class Fleet(contextlib.ExitStack):
    def __init__(self, make_store, waits=False):
        """If it `waits`, Redis's replica must confirm each write."""
        super().__init__()
        self.closed = False
        self.waits = waits
        self.losses = []  # The (start, end) of each span whose writes a failover may have lost.
        self.stories = {}
        with contextlib.ExitStack() as stack:
            self.store = stack.enter_context(make_store())
            self.upstream = stack.enter_context(Upstream())
            self.replicas = {name: stack.enter_context(self._serve(name)) for name in NAMES}
            self.callers = [replica.caller() for replica in self.replicas.values()]
            stack.callback(setattr, self, "closed", True)
            self.push(stack.pop_all())

    def _serve(self, name):
        sources = self.upstream.sources(Secret(name))
        wait = {"wait": {"replicas": 1, "timeout": "500ms"}} if self.waits else {}
        return Service(redis=self.store.config() | wait, lease=f"{LEASE}s", sources=sources)

    def restart(self, name):
        self.replicas[name].start()
        self.callers[NAMES.index(name)] = self.replicas[name].caller()

    def check_alive(self):
        for name, replica in self.replicas.items():
            if (code := replica.child.poll()) is not None:
                raise AssertionError(f"{name} exited by itself with {code}:\n{replica.log[-6000:]}")

    def lost_writes_during(self, began, ended):
        return any(start <= ended and began <= end for start, end in self.losses)
