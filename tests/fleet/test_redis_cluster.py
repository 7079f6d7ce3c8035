"""Redis Cluster: keys spread over nodes, and slots that move under open scans."""

import unittest

from harness.caller import outcome
from harness.case import FleetCase
from harness.redis_cluster import Cluster
from harness.service import principal
from harness.waiting import wait_until


class RedisCluster(FleetCase):
    def setUp(self):
        self.cluster = self.enterContext(Cluster())

    def serve_cluster(self, **config):
        # One address, so that the service has to discover the others.
        redis = {"cluster": {"addresses": [self.cluster.nodes[0].address]}}
        return self.serve(redis=redis, lease="2s", **config)

    def slot_of(self, scan):
        (slot,) = self.cluster.slots_in_use(f"*{{{scan.scan_id}}}*")
        return slot

    def test_every_kind_of_state_works_before_and_after_all_its_slots_move(self):
        source = self.upstream.source(
            rate={"requests": 1000, "per": "1s"}, item={"url": "/items/{id}"}
        )
        limits = {"quota": {"requests": 1000, "per": "1h"}, "max_stored_bytes": "1MB"}
        caller = self.serve_cluster(
            sources={"items": source}, principals={"ann": principal("ann", **limits)}
        ).caller("ann")
        for done in range(2):
            scan = caller.start(background=True, request_id=f"request-{done}")
            self.assertWhole(caller.read(scan.next_ref))
            sealed = caller.SealWorklist(scan_id=scan.scan_id, job="tidy").worklist
            self.assertEqual(sealed.difference.already_receipted.count, done)
            worklist = {"worklist_id": sealed.worklist_id}
            item = caller.ClaimItems(**worklist).items[0]
            for slot in self.cluster.slots_in_use():
                self.cluster.begin_move(slot).finish()
            caller.FileReceipt(
                **worklist, id=item.id, claim_token=item.claim_token, outcome="OUTCOME_DONE"
            )
            repeated = caller.start(background=True, request_id=f"request-{done}")
            self.assertEqual(repeated.scan_id, scan.scan_id)
        self.assertEqual(self.upstream.positions(), [0, 10, 20] * 2)

    def test_a_scan_is_never_taken_for_lost_at_any_step_of_a_move(self):
        caller = self.serve_cluster().caller()
        gate = self.upstream.hold(after=10)
        scan = caller.start(background=True)
        gate.wait_for_request()
        move = self.cluster.begin_move(self.slot_of(scan))
        gate.open()
        for step in (lambda: None, lambda: move.move_keys(most=1), move.move_keys):
            step()
            for got in (
                outcome(caller.NextPage, ref=scan.next_ref),
                outcome(caller.ReadJournal, scan_id=scan.scan_id),
            ):
                self.assertIn(got, ("OK", "STORE_UNAVAILABLE"))
        move.finish()
        self.assertWhole(caller.read(scan.next_ref, patient=True))
        self.assertEqual(self.upstream.positions(), [0, 10, 20])

    def test_a_scan_goes_on_after_its_node_restarts(self):
        caller = self.serve_cluster().caller()
        scan = caller.start()
        ref = caller.NextPage(ref=scan.next_ref).next_ref
        node = self.cluster.owner(self.slot_of(scan))
        node.kill()
        self.assertEqual(outcome(caller.NextPage, ref=ref), "STORE_UNAVAILABLE")
        self.assertEqual(self.upstream.positions(), [0])
        node.start()
        self.assertWhole(caller.read(scan.next_ref, patient=True))
        self.assertEqual(self.upstream.positions(), [0, 10, 20])

    def test_a_cluster_taken_for_one_server_says_what_to_set(self):
        caller = self.serve(redis=self.cluster.nodes[0].config(), wait_for_store=False).caller()
        # Now and then all the keys of a scan happen to be on that node.
        with self.assertRefused("STORE_UNAVAILABLE", "redis.cluster"):
            wait_until(lambda: not caller.start(), "a key on another node")


if __name__ == "__main__":
    unittest.main()
