"""Replicated Redis: WAIT, and Sentinel's failovers with and without lost writes."""

import unittest

from harness.caller import outcome
from harness.case import FleetCase
from harness.redis_sentinel import SentinelGroup
from harness.redis_server import RedisServer
from harness.waiting import wait_until


class Wait(FleetCase):
    def setUp(self):
        self.replica = self.enterContext(RedisServer())
        self.replica.follow(self.redis)
        wait = {"replicas": 1, "timeout": "1s"}
        self.caller = self.serve(redis=self.redis.config() | {"wait": wait}).caller()

    def test_no_request_is_sent_until_a_replica_has_its_charge(self):
        scan = self.caller.start()
        self.replica.freeze()
        with self.assertRefused("STORE_UNAVAILABLE", "0 of 1"):
            self.caller.NextPage(ref=scan.next_ref)
        self.assertEqual(self.upstream.requests, [])
        self.replica.thaw()
        self.assertWhole(self.caller.read(scan.next_ref, patient=True))
        self.assertEqual(self.upstream.positions(), [0, 10, 20])

    def test_a_receipt_is_not_confirmed_until_a_replica_has_it(self):
        scan = self.caller.start()
        self.caller.read(scan.next_ref)
        sealed = self.caller.SealWorklist(scan_id=scan.scan_id, job="tidy")
        worklist = {"worklist_id": sealed.worklist.worklist_id}
        item = self.caller.ClaimItems(**worklist).items[0]
        receipt = {"id": item.id, "claim_token": item.claim_token, "outcome": "OUTCOME_DONE"}
        self.replica.freeze()
        # The second time the primary already has it, which is still not enough.
        for _ in range(2):
            got = outcome(self.caller.FileReceipt, **worklist, **receipt)
            self.assertEqual(got, "STORE_UNAVAILABLE")
        self.replica.thaw()
        wait_until(
            lambda: outcome(self.caller.FileReceipt, **worklist, **receipt) == "OK", "the receipt"
        )
        self.redis.kill()
        self.replica.command("REPLICAOF", "NO", "ONE")
        survivor = self.serve(redis=self.replica.config()).caller()
        self.assertEqual(survivor.GetWorklist(**worklist).worklist.counts.done, 1)


class Sentinel(FleetCase):
    def setUp(self):
        self.group = self.enterContext(SentinelGroup())
        self.caller = self.serve(redis=self.group.config(), lease="1s").caller()

    def test_a_background_scan_goes_on_after_the_primary_dies(self):
        gate = self.upstream.hold(after=10)
        scan = self.caller.start(background=True)
        gate.wait_for_request()
        self.group.replica.catch_up(self.group.primary)
        self.group.fail_over(kill=True)
        gate.open()
        wait_until(lambda: 20 in self.upstream.positions(), "the scan to go on unasked")
        self.assertWhole(self.caller.read(scan.next_ref, patient=True))
        self.assertEqual(self.upstream.positions(), [0, 10, 20])
        wait_until(self.caller.is_serving, "health to recover")

    def test_a_deposed_primary_is_left_although_it_still_takes_writes(self):
        scan = self.caller.start()
        self.caller.NextPage(ref=scan.next_ref)
        self.group.replica.catch_up(self.group.primary)
        self.group.fail_over()

        def writes_to_the_new_primary():
            before = len(self.group.primary.command("KEYS", "*:scan"))
            outcome(self.caller.start)
            return len(self.group.primary.command("KEYS", "*:scan")) > before

        wait_until(writes_to_the_new_primary, "the service to follow")
        self.assertWhole(self.caller.read(scan.next_ref, patient=True))
        self.assertEqual(self.upstream.positions(), [0, 10, 20])

    def test_the_primary_serves_on_while_sentinel_is_down(self):
        self.group.sentinel.kill()
        self.group.servers[0].command("CLIENT", "KILL", "TYPE", "normal")
        wait_until(lambda: outcome(self.caller.start) == "OK", "a new connection")
        self.assertWhole(self.caller.scan())


class LostWrites(FleetCase):
    def test_a_reference_past_a_rolled_back_log_is_refused_even_once_it_has_regrown(self):
        caller = self.serve(lease="1s").caller()
        scan = caller.start()
        kept = caller.NextPage(ref=scan.next_ref).next_ref
        copies = {
            name: self.redis.command("DUMP", name) for name in self.redis.command("KEYS", "*")
        }
        lost = caller.NextPage(ref=kept).next_ref

        # What a replica that had fallen behind would hold after its promotion.
        for name, copy in copies.items():
            self.redis.command("RESTORE", name, 3_600_000, copy, "REPLACE")
        self.assertEqual(outcome(caller.NextPage, ref=lost), "INVALID_REF")
        del self.upstream.records[15]
        self.assertWhole(caller.read(scan.next_ref))
        self.assertEqual(outcome(caller.NextPage, ref=lost), "INVALID_REF")


if __name__ == "__main__":
    unittest.main()
