"""The soak's steady load, and what came of it."""

import collections
import random
import threading
import time
import traceback

import oracle
import rude_callers
from agent import RETRIED, Agent
from harness.caller import CallError

MOST_AT_ONCE = 200


class Load:
    def __init__(self, rig):
        self.counts = collections.Counter()  # By heading and label.
        self.failures = []
        self._rig = rig
        self._threads = []
        self._lock = threading.Lock()

    def add_callers(self):
        """One that behaves, and one that does not."""
        self._threads = [thread for thread in self._threads if thread.is_alive()]
        if len(self._threads) >= MOST_AT_ONCE:
            self._count("callers", "left out, as too many were running")
            return
        self._start(self._scan)
        self._start(self._be_rude)

    def restart_redis(self):
        self._start(self._restart_redis)

    def finish(self):
        for thread in self._threads:
            thread.join()
        if not self.counts["scans", "exhaustive"]:
            self.failures.append("no scan was exhaustive, so no claim was checked")

    def _count(self, heading, label):
        with self._lock:
            self.counts[heading, label] += 1

    def _start(self, work):
        def guarded():
            try:
                work()
            except Exception:  # noqa: BLE001 - a thread's failure must fail the run
                self.failures.append(traceback.format_exc())

        self._threads.append(threading.Thread(target=guarded, daemon=True))
        self._threads[-1].start()

    def _restart_redis(self):
        self._rig.redis.kill()
        time.sleep(random.uniform(0.1, 3))
        self._rig.redis.start()
        self._count("faults", "Redis restart")

    def _be_rude(self):
        caller = random.choice(rude_callers.ALL)
        try:
            caller(self._rig)
        except CallError as error:
            if error.reason not in RETRIED:
                raise
        else:
            self._count("callers", caller.__name__.replace("_", " "))

    def _scan(self):
        with self._rig.collection() as truth:
            agent = Agent(self._rig, truth, seed=0)
            agent.run()
        story = agent.story
        last = story.stops[-1] if story.finished else None
        self._count("scans", "in all")
        self._count("endings", last.reason if last else "none")
        if last and last.exhaustive:
            self._count("scans", "exhaustive")
        for kind, detail in oracle.violations(truth, story, lost_writes=False):
            # The chaos run has no garbage, so its oracle does not expect these endings. A 404 that
            # means the end only by a word in its body is a refusal once that is garbled.
            garbled = {"INVALID_PAGE", *["UPSTREAM_REJECTED"] * truth.plan.ends_by_rule}
            if not (kind == oracle.UNEXPLAINED and last and last.reason in garbled):
                self.failures.append(f"{kind}: {detail}\n  scan {story.scan_id}, {truth.plan}")
