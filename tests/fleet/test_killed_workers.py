"""Workers die at random in a job of 1,000 items, and no item is acted on twice.

SEED in the environment picks other victims and moments.
"""

import collections
import os
import random
import subprocess
import sys
import threading
import unittest
from pathlib import Path

from harness.caller import enum_name
from harness.case import FleetCase
from harness.upstream import Upstream
from harness.waiting import PATIENCE, wait_until

ITEMS = 1000
TAIL = range(900, ITEMS + 1)
SEED = int(os.environ.get("SEED", "1"))


class KilledWorkers(FleetCase):
    def setUp(self):
        self.random = random.Random(SEED)
        self.upstream = self.enterContext(Upstream(ITEMS))
        sources = {"items": self.upstream.source(item={"url": "/items/{id}"})}
        self.replicas = [self.serve(sources=sources) for _ in range(2)]
        self.caller = self.replicas[0].caller()
        self.action_file = Path(self.file("actions", ""))

    def actions(self):
        """Pairs of an id and an idempotency key."""
        return [tuple(line.split()) for line in self.action_file.read_text().split("\n")[:-1]]

    def seal(self):
        scan = self.caller.start(query={"page_size": 200})
        self.assertWhole(self.caller.read(scan.next_ref))
        return self.caller.SealWorklist(scan_id=scan.scan_id, job="disable").worklist

    def hire(self, worklist):
        address = self.random.choice(self.replicas).address
        command = [sys.executable, "-B", "-m", "harness.worker", address, worklist.worklist_id]
        worker = subprocess.Popen([*command, self.action_file], cwd=Path(__file__).parent)
        self.addCleanup(worker.wait)
        self.addCleanup(worker.kill)
        return worker

    def kill_at_random(self, crew, until):
        """`crew` is a list of a worklist and a process each. Kills are paced by actions done."""
        done = len(self.actions())
        while (done := done + self.random.randint(10, 50)) < until:
            wait_until(lambda done=done: len(self.actions()) >= done, f"{done} actions")
            index = self.random.randrange(len(crew))
            worklist, worker = crew[index]
            self.assertIn(worker.poll(), (None, 0), "a worker failed by itself")
            worker.kill()
            worker.wait()
            crew[index] = (worklist, self.hire(worklist))

    def disturb(self, numbers):
        """Edits some records and deletes others. Returns the ids of both."""
        chosen = self.random.sample([n for n in numbers if n in self.upstream.records], 20)
        for number in chosen[:10]:
            record = self.upstream.records[number]
            self.upstream.records[number] = record | {"version": record["version"] + 1}
        for number in chosen[10:]:
            del self.upstream.records[number]
        return {str(number) for number in chosen}

    def final_items(self, worklist):
        def is_settled():
            counts = self.caller.GetWorklist(worklist_id=worklist.worklist_id).worklist.counts
            return counts.claimed == counts.waiting == 0

        wait_until(is_settled, "the last claims to run out")
        listing = self.caller.ListItems(worklist_id=worklist.worklist_id, page_size=ITEMS)
        self.assertEqual(listing.next_page_token, "")
        return {item.id: item for item in listing.items}

    def test_every_item_ends_receipted_once_set_aside_or_in_doubt(self):
        first = self.seal()
        self.disturb(range(1, 300))
        tail_is_disturbed = threading.Event()

        def keep_tail_back(request):
            if request.path != "/items" and int(request.path.removeprefix("/items/")) in TAIL:
                tail_is_disturbed.wait(PATIENCE)

        self.upstream.intercept = keep_tail_back
        crew = [(first, self.hire(first)) for _ in range(3)]
        self.kill_at_random(crew, until=400)

        # The first worklist's crew works on, so the two worklists compete for the same items.
        second = self.seal()
        self.assertEqual(second.difference.earlier_worklist_id, first.worklist_id)
        self.assertGreater(second.difference.already_receipted.count, 0)
        stale = self.disturb(TAIL)
        tail_is_disturbed.set()
        crew += [(second, self.hire(second)) for _ in range(2)]
        self.kill_at_random(crew, until=800)
        for _, worker in crew:
            self.assertEqual(worker.wait(3 * PATIENCE), 0)
        # A crew may have left while the other held an item that it then did not hand out.
        for worklist in (first, second):
            self.assertEqual(self.hire(worklist).wait(PATIENCE), 0)

        earlier, later = self.final_items(first), self.final_items(second)
        items = earlier | later
        self.assertEqual(len(items), ITEMS)
        by_state = collections.defaultdict(set)
        for item in items.values():
            by_state[enum_name(item, "state")].add(item.id)
        print(f"seed {SEED}:", {state: len(ids) for state, ids in by_state.items()})
        self.assertCountEqual(by_state, ["RECEIPTED", "SET_ASIDE", "IN_DOUBT"])

        acted = collections.Counter(id for id, _ in self.actions())
        self.assertEqual([id for id, times in acted.items() if times > 1], [])
        self.assertEqual(by_state["RECEIPTED"] - acted.keys(), set())
        self.assertEqual(acted.keys() - by_state["RECEIPTED"] - by_state["IN_DOUBT"], set())
        self.assertEqual(stale - by_state["SET_ASIDE"], set())
        for id, key in self.actions():
            self.assertEqual((key, key), (earlier[id].idempotency_key, items[id].idempotency_key))
        receipts = [
            self.caller.GetWorklist(worklist_id=worklist.worklist_id).worklist.counts.done
            for worklist in (first, second)
        ]
        self.assertEqual(sum(receipts), len(by_state["RECEIPTED"]))

    def test_an_item_set_aside_by_two_worklists_stays_so_in_both(self):
        worklists = [self.seal().worklist_id for _ in range(2)]
        del self.upstream.records[1]
        for worklist_id in worklists:
            self.assertEqual(self.caller.ClaimItems(worklist_id=worklist_id).counts.set_aside, 1)
        for worklist_id in worklists:
            item = self.caller.ListItems(worklist_id=worklist_id).items[0]
            self.assertEqual((item.id, enum_name(item, "state")), ("1", "SET_ASIDE"))


if __name__ == "__main__":
    unittest.main()
