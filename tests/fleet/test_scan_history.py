"""What a scan tells of what happened to it: its pauses, a late cancel, and its failed requests."""

import time
import unittest

from harness.finding import FindingCase, pages
from harness.upstream import position
from harness.waiting import wait_until
from harness.web import Response


def seconds(value):
    return value.ToNanoseconds() / 1e9


class Pauses(FindingCase):
    def start_waiting(self):
        scan = self.ann.start(
            params=self.throttling({"Retry-After": 600}),
            budget={"max_duration": "3000s"},
            background=True,
        ).scan_id
        wait_until(lambda: self.ann.status(scan).HasField("wait_end_time"), "the scan to wait")
        return scan

    def test_a_waiting_scan_says_when_it_will_go_on(self):
        scan = self.start_waiting()
        status, now = self.ann.status(scan), time.time()
        asked = self.upstream.requests[0].time
        self.assertGreater(seconds(status.wait_end_time), asked + 599)
        self.assertLess(seconds(status.wait_end_time), now + 601)
        self.assertEqual(self.ann.ListScans().scans[0].status.wait_end_time, status.wait_end_time)
        self.assertIn("Waiting", self.ann.Report(scan_id=scan).report.text)

    def test_a_cancelled_wait_counts_only_the_time_that_passed(self):
        scan = self.start_waiting()
        wait_until(
            lambda: seconds(self.ann.status(scan).progress.time_paused) > 0.1, "time to pass"
        )
        status = self.ann.CancelScan(scan_id=scan).status
        progress = status.progress
        self.assertFalse(status.HasField("wait_end_time"))
        self.assertEqual(seconds(progress.waited), 600)
        self.assertGreater(seconds(progress.time_paused), 0.1)
        # The scan's clock counts in milliseconds.
        self.assertLessEqual(seconds(progress.time_paused), seconds(progress.elapsed) + 0.002)
        time.sleep(0.05)
        self.assertEqual(self.ann.status(scan).progress.time_paused, progress.time_paused)

    def test_a_wait_that_ran_its_course_counts_in_full(self):
        _, last = self.ann.scan(params=self.throttling({"Retry-After-Ms": 200}))
        self.assertFalse(last.status.HasField("wait_end_time"))
        self.assertAlmostEqual(seconds(last.status.progress.time_paused), 0.2, delta=0.002)

    def test_a_scan_that_only_waits_for_its_reader_is_not_paused(self):
        status = self.ann.NextPage(ref=self.ann.start().next_ref).status
        self.assertFalse(status.HasField("wait_end_time"))
        self.assertEqual(seconds(status.progress.time_paused), 0)


class Cancelling(FindingCase):
    def test_only_the_first_cancel_of_a_scan_that_could_go_on_counts(self):
        for verdict in ("open", "partial"):
            scan = self.make(verdict)
            first, second = (self.ann.CancelScan(scan_id=scan) for _ in range(2))
            self.assertEqual((first.already_stopped, second.already_stopped), (False, True))
            self.assertStopped(second.status, "CANCELLED", resumable=False)

    def test_a_cancel_after_the_end_says_so_and_leaves_the_claim(self):
        reply = self.ann.CancelScan(scan_id=self.make("exhaustive"))
        self.assertTrue(reply.already_stopped)
        self.assertTrue(reply.status.exhaustive)


class Journal(FindingCase):
    def setUp(self):
        """Of the scan's 30 requests, the 2nd is throttled, the 22nd fails and the last is denied."""
        super().setUp()
        faults = {1: 429, 20: 503, 27: 403}
        self.upstream.intercept = lambda request: (
            (status := faults.pop(position(request), None)) and Response({"no": "way"}, status)
        )
        scan = self.ann.start(query={"page_size": 1})
        self.ann.read(scan.next_ref)
        self.scan = scan.scan_id

    def entries(self, caller=None, **fields):
        found = pages((caller or self.ann).ReadJournal, scan_id=self.scan, **fields)
        self.assertEqual({page.total_size for page in found}, {30})
        return [entry for page in found for entry in page.entries]

    def sequences(self, **fields):
        return [entry.sequence for entry in self.entries(**fields)]

    def test_failed_only_gives_the_entries_that_are_marked_failed(self):
        failed = [entry for entry in self.entries() if entry.failed]
        self.assertEqual([(e.sequence, e.status) for e in failed], [(2, 429), (22, 503), (30, 403)])
        for size in (1, 2, 100):
            self.assertEqual(self.entries(failed_only=True, page_size=size), failed)

    def test_from_sequence_starts_there(self):
        self.assertEqual(self.sequences(from_sequence=26, page_size=2), [26, 27, 28, 29, 30])
        self.assertEqual(self.sequences(from_sequence=1), list(range(1, 31)))
        self.assertEqual(self.sequences(from_sequence=3, failed_only=True), [22, 30])
        self.assertEqual(self.sequences(from_sequence=2**31 - 1), [])
        with self.assertRefused("INVALID_REQUEST", "from_sequence"):
            self.entries(from_sequence=-1)

    def test_an_overseer_is_told_that_an_excerpt_is_withheld(self):
        own = self.entries()[-1]
        self.assertEqual((bool(own.excerpt), own.excerpt_withheld), (True, False))
        seen = self.entries(self.service.caller("observer"))
        self.assertEqual([(e.sequence, e.excerpt) for e in seen if e.excerpt_withheld], [(30, "")])


if __name__ == "__main__":
    unittest.main()
