"""A replica keeps a scan at hand between calls, and must still heed what the others do to it."""

import itertools
import statistics
import unittest

from harness.case import FleetCase
from harness.redis_proxy import RedisProxy
from harness.upstream import Upstream


class TwoReplicas(FleetCase):
    def setUp(self):
        self.upstream = self.enterContext(Upstream(count=80))
        # No test could wait for this lease to run out.
        self.here, self.there = (self.serve(lease="10m").caller() for _ in range(2))

    def read_two_pages(self, **fields):
        self.scan = self.here.start(**fields)
        first = self.here.NextPage(ref=self.scan.next_ref)
        return self.here.NextPage(ref=first.next_ref).next_ref

    def test_pages_can_alternate_and_none_is_fetched_twice(self):
        ref, ids = self.here.start().next_ref, []
        for caller in itertools.cycle([self.here, self.there]):
            reply = caller.NextPage(ref=ref)
            ids += [record.id for record in reply.records]
            if not (ref := reply.next_ref):
                break
        self.assertWhole((ids, reply))
        self.assertEqual(self.upstream.positions(), list(range(0, 80, 10)))
        self.assertEqual((reply.status.progress.requests, reply.records_repeated), (8, 0))

    def test_a_page_that_the_other_fetched_is_a_repeat_here(self):
        ref = self.read_two_pages()
        first, again = (caller.NextPage(ref=ref) for caller in (self.there, self.here))
        self.assertEqual(first.records, again.records)
        self.assertEqual((first.records_repeated, again.records_repeated), (0, 10))
        self.assertEqual(self.upstream.positions(), [0, 10, 20])

    def test_an_id_that_the_other_saw_is_a_duplicate_here(self):
        self.upstream.records[35] = self.upstream.records[25]
        ref = self.there.NextPage(ref=self.read_two_pages()).next_ref
        reply = self.here.NextPage(ref=ref)
        self.assertNotIn("25", [record.id for record in reply.records])
        self.assertEqual(reply.status.progress.duplicates, 1)

    def test_the_other_knows_at_once_what_was_delivered_and_confirmed(self):
        self.read_two_pages()
        report = self.there.Report(scan_id=self.scan.scan_id).report
        delivered = report.status.progress.records_delivered
        self.assertEqual((delivered, report.records_unconfirmed), (20, 10))
        self.assertWhole(self.there.read(report.unread_ref), before=self.upstream.ids()[:10])

    def test_after_a_cancel_on_the_other_no_request_is_sent(self):
        ref = self.read_two_pages()
        self.there.CancelScan(scan_id=self.scan.scan_id)
        ids, last = self.here.read(ref)
        self.assertStopped(last.status, "CANCELLED", resumable=False)
        self.assertEqual((ids, self.upstream.positions()), ([], [0, 10]))
        self.assertEqual(last.status.progress.requests, 2)

    def test_a_budget_that_the_other_lowers_holds_here(self):
        ref = self.read_two_pages()
        self.there.ResumeScan(scan_id=self.scan.scan_id, budget={"max_pages": 3})
        self.assertStopped(self.here.read(ref)[1].status, "PAGE_LIMIT_EXCEEDED")
        self.assertEqual(self.upstream.positions(), [0, 10, 20])

    def test_a_budget_that_the_other_raises_holds_here(self):
        ref = self.read_two_pages(budget={"max_pages": 3})
        self.there.ResumeScan(scan_id=self.scan.scan_id, budget={"max_pages": 9}, purpose="all")
        self.assertWhole(self.here.read(ref), before=self.upstream.ids()[:20])

    def test_a_scan_that_stopped_here_goes_on_once_the_other_resumes_it(self):
        scan = self.here.start(budget={"max_pages": 2})
        ids, last = self.here.read(scan.next_ref)
        self.there.ResumeScan(scan_id=scan.scan_id, budget={"max_pages": 9}, purpose="all")
        self.assertWhole(self.here.read(last.resume_ref), before=ids)
        self.assertEqual(self.upstream.positions(), list(range(0, 80, 10)))

    def test_a_scan_that_redis_no_longer_has_is_not_served_from_memory(self):
        ref = self.read_two_pages()
        self.redis.command("FLUSHALL")
        for each in self.scan.next_ref, ref:
            with self.assertRefused("SCAN_NOT_FOUND"):
                self.here.NextPage(ref=each)
        self.assertEqual(self.upstream.positions(), [0, 10])


class RoundTrips(FleetCase):
    def test_a_page_on_demand_takes_at_most_three(self):
        self.upstream = self.enterContext(Upstream(count=400))
        proxy = self.enterContext(RedisProxy(self.redis.port, delay=0))
        caller = self.serve(redis={"url": proxy.url}).caller()
        ref, ids, trips = caller.start().next_ref, [], []
        while ref:
            before = len(proxy.sent)
            reply = caller.NextPage(ref=ref)
            trips.append(len({command.trip for command in proxy.sent[before:]}))
            ids += [record.id for record in reply.records]
            ref = reply.next_ref
        self.assertWhole((ids, reply))
        # The median leaves out the scan's start and stop, and the replica's upkeep.
        self.assertIn(statistics.median_low(trips), (1, 2, 3), trips)


if __name__ == "__main__":
    unittest.main()
