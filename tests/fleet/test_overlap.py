"""A fast scan sends its next request while a page is committed, and pays for it beforehand."""

import concurrent.futures
import queue
import re
import threading
import time
import unittest

from harness.caller import enum_name, stop_reason
from harness.case import FleetCase
from harness.redis_proxy import RedisProxy
from harness.service import principal
from harness.upstream import Upstream, position
from harness.waiting import PATIENCE, wait_until
from harness.web import Response

RUN = 20  # Pages: more than it takes to earn a charge ahead.
GLANCE = 0.2  # Seconds to look for a request that may never come.


class FastCase(FleetCase):
    """A page holds one record, so a request's position is the number of pages before it."""

    def setUp(self):
        self.upstream = self.enterContext(Upstream(count=3 * RUN))

    def replica(self, source=None, **config):
        own = {"page_size": {"to": "limit", "default": 1, "max": 1}} | (source or {})
        return self.serve(sources={"items": self.upstream.source(**own)}, **config)

    def journal(self, caller, scan):
        entries = caller.ReadJournal(scan_id=scan.scan_id, page_size=1000).entries
        return [entry for entry in entries if enum_name(entry, "kind") == "REQUEST"]

    def assertCharged(self, caller, scan, requests, tag=None):
        """By the status, by the journal and by upstream."""
        charged = caller.status(scan.scan_id).progress.requests
        counts = charged, len(self.journal(caller, scan)), len(self.upstream.pages(tag))
        self.assertEqual(counts, (requests,) * 3)


class Limits(FastCase):
    def test_each_limit_is_used_up_exactly_and_a_resume_repeats_nothing(self):
        caller = self.replica({"cost_per_request": 2}).caller()
        ample = {"max_pages": 99, "max_records": 99, "max_requests": 99, "max_cost": 999}
        for limit, most, reason in (
            ("max_pages", 30, "PAGE_LIMIT_EXCEEDED"),
            ("max_records", 30, "RECORD_LIMIT_EXCEEDED"),
            ("max_requests", 30, "REQUEST_LIMIT_EXCEEDED"),
            ("max_cost", 61, "COST_LIMIT_EXCEEDED"),
        ):
            with self.subTest(limit):
                scan = caller.start("items", {"tag": limit}, ample | {limit: most}, background=True)
                status = caller.wait_for_stop(scan.scan_id)
                self.assertStopped(status, reason)
                self.assertEqual(status.progress.cost, 60)
                self.assertCharged(caller, scan, 30, limit)
                caller.ResumeScan(scan_id=scan.scan_id, budget=ample, purpose="the rest")
                self.assertWhole(caller.read(scan.next_ref))
                self.assertCharged(caller, scan, 60, limit)

    def test_a_quota_is_neither_passed_nor_wasted(self):
        ann = principal("ann", quota={"requests": 90, "per": "1h"})
        caller = self.replica(principals={"ann": ann}).caller("ann")
        self.assertWhole(caller.scan(background=True))
        scan = caller.start(params={"tag": "second"}, background=True)
        self.assertStopped(caller.wait_for_stop(scan.scan_id), "QUOTA_EXCEEDED")
        self.assertCharged(caller, scan, 30, "second")


class GivingBack(FastCase):
    def test_a_scan_that_stops_by_itself_keeps_no_charge_ahead(self):
        caller = self.replica().caller()
        self.upstream.intercept = lambda request: (
            Response({}, 400) if (request.query["tag"], position(request)) == ("bad", 29) else None
        )
        found = {"stop_when": [{"field": "id", "op": "OPERATOR_EQ", "values": ["30"]}]}
        for tag, query, reason, requests in (
            ("whole", {}, "END_OF_COLLECTION", 60),
            ("found", found, "MATCH_FOUND", 30),
            ("bad", {}, "UPSTREAM_REJECTED", 30),
        ):
            with self.subTest(tag):
                scan = caller.start(params={"tag": tag}, query=query, background=True)
                self.assertEqual(stop_reason(caller.wait_for_stop(scan.scan_id)), reason)
                self.assertCharged(caller, scan, requests, tag)

    def test_a_scan_on_demand_reads_and_keeps_only_what_was_asked_for(self):
        caller = self.replica().caller()
        scan = caller.start()
        self.assertEqual(len(caller.NextPage(ref=scan.next_ref, min_records=30).records), 30)
        wait_until(lambda: caller.status(scan.scan_id).progress.requests == 30, "the refund")
        self.assertCharged(caller, scan, 30)

    def test_a_slow_answer_or_a_throttle_has_the_charge_given_back_meanwhile(self):
        caller = self.replica().caller()
        gate = self.upstream.hold(after=RUN)
        throttle = Response({}, 429, {"Retry-After": 200})
        self.upstream.intercept = lambda request: throttle if position(request) == 2 * RUN else None
        scan = caller.start(background=True)

        def progress():
            return caller.status(scan.scan_id).progress

        gate.wait_for_request()
        wait_until(lambda: (now := progress()).requests - 1 == now.pages == RUN, "the refund")
        gate.open()
        wait_until(lambda: progress().throttled, "the throttle")
        wait_until(lambda: progress().requests == 2 * RUN + 1, "the refund")
        self.assertCharged(caller, scan, 2 * RUN + 1)


class MarkingUpstream(Upstream):
    """The journal keeps a response's request id, which so shows in the commit of its page."""

    def answer(self, request):
        response = super().answer(request)
        if position(request) % RUN == RUN - 1:
            response.headers["X-Request-Id"] = f"marked-{position(request)}-page"
        return response


class WhileACommitWaits(FastCase):
    """Redis is frozen just before the commit of a page reaches it."""

    def setUp(self):
        # A busy machine can need many tries. The collection is cut short once one succeeds.
        self.upstream = self.enterContext(MarkingUpstream(count=40 * RUN))
        self.frozen_at = queue.SimpleQueue()
        self.may_freeze = threading.Semaphore()
        self.proxy = self.enterContext(RedisProxy(self.redis.port, delay=0))
        self.proxy.before_relay = self.freeze_at_mark
        self.addCleanup(lambda: self.redis.child and self.redis.thaw())

    def replica(self, source=None, **config):
        return super().replica(source, redis={"url": self.proxy.url}, **config)

    def freeze_at_mark(self, piece):
        mark = re.search(rb"marked-(\d+)-page", piece)
        if mark and self.may_freeze.acquire(blocking=False):
            self.redis.freeze()
            self.frozen_at.put(int(mark[1]))

    def catch_overlap(self, tries=39):
        """Leaves Redis frozen and returns the position of the uncommitted page, or else None."""
        for tries_left in reversed(range(tries)):
            frozen_at = self.frozen_at.get(timeout=PATIENCE)
            time.sleep(GLANCE)
            overlaps = self.upstream.positions()[-1] > frozen_at
            if overlaps or not tries_left:
                kept = range(1, frozen_at + RUN)
                self.upstream.records = {n: self.upstream.records[n] for n in kept}
            if overlaps:
                return frozen_at
            if tries_left:
                self.may_freeze.release()
            self.redis.thaw()
        return None

    def test_one_request_goes_out_and_no_record_of_that_page(self):
        caller = self.replica().caller()
        scan, ids = caller.start(background=True), []

        def read(ref):
            while ref:
                reply = caller.NextPage(ref=ref)
                ids.extend(record.id for record in reply.records)
                ref = reply.next_ref
            return ids, reply

        with concurrent.futures.ThreadPoolExecutor() as pool:
            reading = pool.submit(read, scan.next_ref)
            frozen_at = self.catch_overlap()
            held, asked = len(ids), self.upstream.positions()
            self.redis.thaw()
        self.assertEqual(asked, list(range(frozen_at + 2)))
        self.assertLessEqual(held, frozen_at)
        self.assertWhole(reading.result())
        self.assertCharged(caller, scan, len(ids))

    def test_none_goes_out_with_a_cursor_that_cannot_be_replayed(self):
        pagination = self.upstream.source()["pagination"] | {"replayable": False}
        caller = self.replica({"pagination": pagination}).caller()
        scan = caller.start(background=True)
        self.assertIsNone(self.catch_overlap(tries=4))
        self.assertWhole(caller.read(scan.next_ref))
        self.assertCharged(caller, scan, len(self.upstream.records))

    def crash(self, then):
        """Returns the journal's requests that got no answer, once another replica has finished."""
        doomed = self.replica(lease="1s")
        scan = doomed.caller().start(background=True)
        self.assertIsNotNone(self.catch_overlap())
        doomed.kill()
        then()
        caller = self.replica(lease="1s").caller()
        self.assertWhole(caller.read(scan.next_ref))
        journal, seen = self.journal(caller, scan), len(self.upstream.requests)
        self.assertEqual(caller.status(scan.scan_id).progress.requests, len(journal))
        self.assertIn(len(journal) - seen, (0, 1))
        return [entry.note for entry in journal if not entry.status]

    def test_a_kill_that_loses_the_commit_leaves_both_requests_charged(self):
        def restart_redis():
            self.redis.kill()
            self.redis.start()

        unanswered = self.crash(then=restart_redis)
        self.assertEqual(len(unanswered), 2)
        self.assertIn("charged ahead; it is unknown whether it was sent", unanswered)

    def test_a_kill_whose_commit_arrives_after_all_loses_and_repeats_nothing(self):
        self.assertIn(len(self.crash(then=self.redis.thaw)), (1, 2))

    def test_a_replica_that_outlives_a_lost_commit_counts_what_it_sent(self):
        caller = self.replica(lease="1s").caller()
        scan = caller.start(background=True)
        self.assertIsNotNone(self.catch_overlap())
        self.redis.kill()
        self.redis.start()
        self.assertWhole(caller.read(scan.next_ref, patient=True))
        self.assertCharged(caller, scan, len(self.upstream.requests))

    def test_a_drain_hands_the_scan_over_with_every_request_charged(self):
        leaving = self.replica()
        scan = leaving.caller().start(background=True)
        self.assertIsNotNone(self.catch_overlap())
        leaving.child.terminate()
        self.redis.thaw()
        self.assertEqual(leaving.child.wait(PATIENCE), 0)
        leaving.kill()
        caller = self.replica().caller()
        self.assertWhole(caller.read(scan.next_ref))
        self.assertCharged(caller, scan, len(self.upstream.requests))


if __name__ == "__main__":
    unittest.main()
