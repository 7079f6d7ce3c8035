"""Limits that hold across scans, callers and replicas."""

import time
import unittest

from harness.caller import outcome, stop_reason
from harness.case import FleetCase
from harness.service import Secret, principal
from harness.upstream import Upstream
from harness.waiting import wait_until
from harness.web import Response


class LimitsCase(FleetCase):
    def serve_tenants(self, ann=None, acme=None, **config):
        """Ann and Bob are in acme, and Gus is in globex."""
        principals = {
            "ann": principal("ann", tenant="acme", **(ann or {})),
            "bob": principal("bob", tenant="acme"),
            "gus": principal("gus", tenant="globex"),
        }
        tenants = {"acme": acme or {}, "globex": {}}
        service = self.serve(principals=principals, tenants=tenants, **config)
        return [service.caller(name) for name in principals]

    def assertNoRoom(self, limit, call, **fields):
        """Returns the delay that RetryInfo gives."""
        with self.assertRefused("QUOTA_EXCEEDED", limit) as refusal:
            call(**fields)
        error = refusal.exception
        self.assertEqual((error.code, error.metadata["retryable"]), ("RESOURCE_EXHAUSTED", "true"))
        self.assertGreater(error.retry_delay, 0)
        return error.retry_delay


class Ceilings(LimitsCase):
    def test_the_lowest_ceiling_wins_and_the_report_says_whose_it_is(self):
        ann, bob, gus = self.serve_tenants(
            ann={"ceiling": {"max_pages": 1, "max_records": 9000}},
            acme={"ceiling": {"max_pages": 2, "max_records": 400}},
        )
        for caller, pages, set_by in ((ann, 1, "principal"), (bob, 2, "tenant")):
            scan = caller.start(params={"tag": set_by})
            self.assertEqual((scan.budget.max_pages, scan.budget.max_records), (pages, 400))
            self.assertEqual(caller.ListSources().sources[0].ceiling.max_pages, pages)
            self.assertStopped(caller.read(scan.next_ref)[1].status, "PAGE_LIMIT_EXCEEDED")
            report = caller.Report(scan_id=scan.scan_id).report
            self.assertEqual(report.budget_set_by["max_pages"], set_by)
            self.assertEqual(report.budget_set_by["max_records"], "tenant")
            with self.assertRefused("NOT_RESUMABLE"):
                caller.ResumeScan(scan_id=scan.scan_id, budget={"max_pages": 9}, purpose="more")
            self.assertEqual(len(self.upstream.pages(set_by)), pages)
        self.assertWhole(gus.scan())


class Quotas(LimitsCase):
    def test_a_quota_spans_scans_and_says_when_to_come_back(self):
        ann, bob, _ = self.serve_tenants(ann={"quota": {"requests": 4, "per": "1h"}})
        self.assertWhole(ann.scan())
        scan = ann.start()
        ids, last = ann.read(scan.next_ref)
        self.assertStopped(last.status, "QUOTA_EXCEEDED")
        self.assertEqual((len(ids), len(self.upstream.requests)), (10, 4))
        self.assertTrue(3000 < last.status.stop.retry_after.ToSeconds() <= 3600)
        self.assertTrue(3000 < self.assertNoRoom("quota", ann.start) <= 3600)
        self.assertNoRoom("quota", ann.ResumeScan, scan_id=scan.scan_id)
        self.assertWhole(bob.scan())

    def test_a_scan_resumes_once_its_quota_has_come_back(self):
        ann, _, _ = self.serve_tenants(ann={"quota": {"requests": 1, "per": "500ms"}})
        scan = ann.start(background=True)

        def resume_until_complete():
            outcome(ann.ResumeScan, scan_id=scan.scan_id)
            return ann.status(scan.scan_id).exhaustive

        wait_until(resume_until_complete, "the scan to complete")
        self.assertWhole(ann.read(scan.next_ref))
        self.assertEqual(self.upstream.positions(), [0, 10, 20])

    def test_racing_replicas_spend_a_tenants_quota_exactly(self):
        quota = {"quota": {"requests": 11, "per": "1h"}}
        ann, _, gus = self.serve_tenants(acme=quota)
        _, bob, _ = self.serve_tenants(acme=quota)
        gates = [self.upstream.hold(after=0) for _ in range(8)]
        scans = [(caller, caller.start(background=True)) for caller in [ann, bob] * 4]
        for gate in gates:
            gate.open()
        reasons = {stop_reason(caller.wait_for_stop(scan.scan_id)) for caller, scan in scans}
        self.assertIn("QUOTA_EXCEEDED", reasons)
        self.assertEqual(len(self.upstream.requests), 11)
        self.assertNoRoom("tenant", bob.start)
        self.assertWhole(gus.scan())

    def test_version_checks_draw_on_the_quota(self):
        ann, _, _ = self.serve_tenants(
            ann={"quota": {"requests": 5, "per": "1h"}},
            sources={"items": self.upstream.source(item={"url": "/items/{id}"})},
        )
        scan = ann.start()
        ann.read(scan.next_ref)
        worklist = ann.SealWorklist(scan_id=scan.scan_id, job="tidy").worklist
        claim = ann.ClaimItems(worklist_id=worklist.worklist_id, max_items=10)
        self.assertEqual((len(claim.items), len(self.upstream.requests)), (2, 5))
        self.assertIn("quota", claim.obstacle)


class OpenScans(LimitsCase):
    def test_a_scan_that_stops_or_is_cancelled_makes_room(self):
        ann, bob, _ = self.serve_tenants(ann={"max_open_scans": 2})
        first, second = ann.start(), ann.start()
        self.assertNoRoom("max_open_scans", ann.start)
        bob.start()
        ann.CancelScan(scan_id=first.scan_id)
        ann.start()
        self.assertNoRoom("max_open_scans", ann.start)
        ann.read(second.next_ref)
        wait_until(lambda: outcome(ann.start) == "OK", "room for a scan")
        self.assertNoRoom("max_open_scans", ann.start)

    def test_a_tenants_cap_spans_its_principals_and_the_replicas(self):
        ann, _, _ = self.serve_tenants(acme={"max_open_scans": 1})
        _, bob, gus = self.serve_tenants(acme={"max_open_scans": 1})
        ann.start()
        self.assertNoRoom("tenant's max_open_scans", bob.start)
        gus.start()

    def test_an_abandoned_scan_makes_room_at_its_deadline(self):
        ann, _, _ = self.serve_tenants(ann={"max_open_scans": 1})
        ann.start(budget={"max_duration": "0.3s"})
        wait_until(lambda: outcome(ann.start) == "OK", "room for a scan")

    def test_resuming_needs_room_but_repeating_a_start_does_not(self):
        ann, _, _ = self.serve_tenants(ann={"max_open_scans": 1})
        stopped = ann.start(budget={"max_pages": 1})
        ann.read(stopped.next_ref)
        wait_until(lambda: outcome(ann.start, request_id="once") == "OK", "room for a scan")
        ann.start(request_id="once")
        more = {"budget": {"max_pages": 2}, "purpose": "more"}
        self.assertNoRoom("max_open_scans", ann.ResumeScan, scan_id=stopped.scan_id, **more)


class StoredBytes(LimitsCase):
    def setUp(self):
        for record in self.upstream.records.values():
            record["name"] = "x" * 1000

    def test_a_scan_stops_within_a_page_of_the_cap(self):
        ann, bob, gus = self.serve_tenants(acme={"max_stored_bytes": 15_000})
        ids, last = ann.scan()
        self.assertStopped(last.status, "QUOTA_EXCEEDED")
        self.assertEqual((len(ids), self.upstream.positions()), (20, [0, 10]))
        self.assertNoRoom("max_stored_bytes", bob.start)
        self.assertWhole(gus.scan())

    def test_a_scans_last_page_counts_too(self):
        ann, _, _ = self.serve_tenants(ann={"max_stored_bytes": 15_000})
        self.assertWhole(ann.scan(query={"page_size": 100}))
        wait_until(lambda: outcome(ann.start) == "QUOTA_EXCEEDED", "the bytes to be counted")

    def test_bytes_are_given_back_when_the_scan_expires(self):
        ann, _, _ = self.serve_tenants(ann={"max_stored_bytes": 15_000}, retention="3s")
        self.assertStopped(ann.scan()[1].status, "QUOTA_EXCEEDED")
        wait_until(lambda: outcome(ann.start) == "OK", "the scan to expire")


class SharedRate(LimitsCase):
    def test_two_replicas_share_one_rate(self):
        sources = {"items": self.upstream.source(rate={"requests": 3, "per": "500ms"})}
        ann, _, _ = self.serve_tenants(sources=sources)
        _, _, gus = self.serve_tenants(sources=sources)
        began = time.time()
        scans = [(caller, caller.start(background=True)) for caller in [ann, gus] * 3]
        for caller, scan in scans:
            self.assertWhole(caller.read(scan.next_ref))
        # A slow machine can bunch arrivals up, but cannot make one come before its slot.
        arrivals = sorted(request.time - began for request in self.upstream.requests)
        self.assertEqual(len(arrivals), 18)
        for index, arrival in enumerate(arrivals):
            self.assertGreaterEqual(arrival, index // 3 * 0.5, arrivals)

    def test_a_busy_caller_does_not_starve_another(self):
        self.upstream = self.enterContext(Upstream(count=3000))
        sources = {"items": self.upstream.source(rate={"requests": 1, "per": "100ms"})}
        ann, bob, _ = self.serve_tenants(sources=sources)
        for _ in range(30):
            ann.start(params={"tag": "busy"}, background=True)
        scan = bob.start(params={"tag": "quiet"}, budget={"max_pages": 5}, background=True)
        bob.wait_for_stop(scan.scan_id)
        tags = [request.query["tag"] for request in self.upstream.pages()]
        turns = [index for index, tag in enumerate(tags) if tag == "quiet"]
        self.assertEqual(len(turns), 5)
        # In turns by caller about 4 requests come between; in turns by scan, 120.
        self.assertLess(turns[-1] - turns[0], 30, tags)

    def test_throttling_holds_back_the_scans_with_that_source_and_credential(self):
        config = {
            "sources": {name: self.upstream.source() for name in ("items", "other")},
            "acme": {"credentials": {"items": {"bearer": Secret("acme's")}}},
        }
        ann, _, _ = self.serve_tenants(**config)
        _, bob, gus = self.serve_tenants(**config)
        self.upstream.intercept = lambda request: Response({}, 429, {"Retry-After": 1800})
        status = ann.scan()[1].status
        self.assertStopped(status, "RATE_LIMITED")
        self.upstream.intercept = lambda request: None

        status = bob.scan(params={"tag": "held"})[1].status
        self.assertStopped(status, "RATE_LIMITED")
        self.assertTrue(1500 < status.stop.retry_after.ToSeconds() <= 1800, status)
        self.assertEqual(self.upstream.pages("held"), [])
        self.assertWhole(gus.scan())
        self.assertWhole(bob.scan("other"))

    def test_scans_that_were_held_back_go_on_after_the_wait(self):
        ann, _, _ = self.serve_tenants()
        _, bob, _ = self.serve_tenants()
        throttles = [Response({}, 429, {"Retry-After": 2})]
        self.upstream.intercept = lambda request: throttles.pop() if throttles else None
        scan = ann.start(background=True)
        wait_until(lambda: ann.ReadJournal(scan_id=scan.scan_id).entries, "the 429")
        self.assertWhole(bob.scan())
        self.assertWhole(ann.read(scan.next_ref))
        throttled, *later = self.upstream.requests
        self.assertGreaterEqual(min(request.time for request in later), throttled.time + 1.99)


if __name__ == "__main__":
    unittest.main()
