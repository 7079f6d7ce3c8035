"""Listing and watching scans: across replicas, and only while the caller is allowed."""

import json
import time
import unittest

from harness.caller import CallError, outcome
from harness.case import FleetCase
from harness.issuer import SigningKey, issuer_config, key_set
from harness.service import principal

PRINCIPALS = {
    "ann": principal("ann", tenant="acme"),
    "bob": principal("bob", tenant="acme"),
    "olga": principal("olga", tenant="acme", roles=["observer"]),
    "gus": principal("gus", tenant="globex", roles=["agent", "observer"]),
}


class Listing(FleetCase):
    def listed(self, caller, **filters):
        ids, token = [], ""
        while True:
            page = caller.ListScans(page_size=1, page_token=token, **filters)
            ids += [scan.scan_id for scan in page.scans]
            if not (token := page.next_page_token):
                return ids

    def test_an_agent_lists_its_own_scans_and_an_observer_its_tenants(self):
        first, second = (self.serve(principals=PRINCIPALS) for _ in range(2))
        ids = {name: first.caller(name).start().scan_id for name in ("ann", "bob", "gus")}
        for name, scan_id in ids.items():
            self.assertEqual(self.listed(second.caller(name)), [scan_id])
        self.assertCountEqual(self.listed(second.caller("olga")), [ids["ann"], ids["bob"]])
        self.assertEqual(self.listed(second.caller("olga"), principal="ann"), [ids["ann"]])
        for name in ("bob", "gus"):
            self.assertEqual(self.listed(second.caller(name), principal="ann"), [])


class Watching(FleetCase):
    def begin_watch(self, watcher, scan):
        watch = watcher.replies("WatchScan", scan_id=scan.scan_id)
        self.assertFalse(next(watch).status.HasField("stop"))
        return watch

    def test_a_watch_follows_a_scan_on_another_replica_and_does_not_move_it(self):
        first, second = (self.serve(principals=PRINCIPALS) for _ in range(2))
        ann = first.caller("ann")
        scan = ann.start()
        watch = self.begin_watch(second.caller("olga"), scan)
        self.assertEqual(self.upstream.requests, [])
        ann.read(scan.next_ref)
        self.assertTrue(list(watch)[-1].status.exhaustive)

    def test_a_watch_ends_when_its_role_is_taken_away(self):
        service = self.serve(principals=PRINCIPALS)
        ann = service.caller("ann")
        scan = ann.start()
        watch = self.begin_watch(service.caller("olga"), scan)
        service.reload(principals=PRINCIPALS | {"olga": principal("olga", tenant="acme")})
        ann.read(scan.next_ref)
        self.assertEqual(outcome(list, watch), "SCAN_NOT_FOUND")

    def test_a_watch_ends_when_its_token_expires(self):
        key = SigningKey("only")
        service = self.serve(
            issuers={"idp": issuer_config(jwks_file=self.file("keys", json.dumps(key_set(key))))},
            principals={"robot": {"jwt": {"issuer": "idp", "subject": "robot"}}},
        )
        scan = service.caller(token=key.token()).start()
        watch = self.begin_watch(service.caller(token=key.token(exp=time.time() + 3)), scan)
        self.assertEqual(outcome(list, watch), "UNAUTHENTICATED")

    def test_a_drain_ends_a_watch_with_an_error_that_invites_a_retry(self):
        service = self.serve()
        caller = service.caller()
        watch = self.begin_watch(caller, caller.start())
        service.stop()
        with self.assertRaises(CallError) as caught:
            list(watch)
        self.assertEqual(caught.exception.code, "UNAVAILABLE")


if __name__ == "__main__":
    unittest.main()
