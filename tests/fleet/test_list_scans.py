"""ListScans: paging in both directions, and the filters."""

import unittest

from harness.finding import VERDICTS, FindingCase, pages, scan_ids


class Paging(FindingCase):
    def start_more(self, count):
        """Adds to `scans`, which is newest first."""
        for _ in range(count):
            self.scans.insert(0, self.make())

    def page(self, token="", **filters):
        return self.ann.ListScans(page_size=5, page_token=token, **filters)

    def setUp(self):
        super().setUp()
        self.scans = []
        self.start_more(17)

    def test_going_older_misses_and_repeats_nothing_while_scans_start(self):
        expected, page = list(self.scans), self.page()
        self.assertEqual(page.previous_page_token, "")
        seen = scan_ids(page)
        while page.next_page_token:
            self.start_more(3)
            page = self.page(page.next_page_token)
            seen += scan_ids(page)
        self.assertEqual(seen, expected)

    def test_going_newer_reaches_every_scan_that_started_meanwhile(self):
        page = pages(self.ann.ListScans, page_size=5)[-1]
        seen = scan_ids(page)
        for started in (7, 1, 0, 3, 0, 0):
            self.start_more(started)
            page = self.page(page.previous_page_token)
            seen = scan_ids(page) + seen
        self.assertEqual(seen, self.scans)
        self.assertEqual(page.previous_page_token, "")

    def test_a_token_gives_the_same_page_later_and_on_another_replica(self):
        second = self.page(self.page().next_page_token)
        third = self.page(second.next_page_token)
        self.start_more(7)
        replica = self.serve(**self.service.config).caller("ann")
        for token, expected in (
            (second.next_page_token, third),
            (third.previous_page_token, second),
        ):
            page = replica.ListScans(page_size=5, page_token=token)
            self.assertEqual(scan_ids(page), scan_ids(expected))

    def test_turning_round_twice_comes_back_to_the_same_page(self):
        second = self.page(self.page().next_page_token)
        self.start_more(2)
        first = self.page(second.previous_page_token)
        self.assertEqual(scan_ids(first), self.scans[2:7])
        self.assertEqual(scan_ids(self.page(first.next_page_token)), scan_ids(second))

    def test_the_last_page_has_no_token_even_if_it_is_full(self):
        self.start_more(3)
        self.assertEqual([len(p.scans) for p in pages(self.ann.ListScans, page_size=5)], [5] * 4)

    def test_a_token_is_refused_with_another_filter_or_when_damaged(self):
        token = self.page().next_page_token
        for fields in ({"token": token, "throttled": True}, {"token": token[:-4]}, {"token": "?"}):
            with self.subTest(fields), self.assertRefused("INVALID_REQUEST", "page_token"):
                self.page(**fields)


class Filters(FindingCase):
    def assertFullPages(self, expected, caller=None, **filters):
        """In both directions. `expected` is oldest first."""
        call, newest_first = (caller or self.ann).ListScans, expected[::-1]
        wanted = [newest_first[at : at + 2] for at in range(0, len(expected), 2)]
        found = pages(call, page_size=2, **filters)
        self.assertEqual([scan_ids(page) for page in found], wanted, filters)
        back = [found[-1]]
        while (token := back[0].previous_page_token) and len(back) <= len(found):
            back.insert(0, call(page_size=2, page_token=token, **filters))
        self.assertEqual([scan_ids(page) for page in back], wanted, filters)

    def test_each_filter_gives_full_pages_of_just_its_scans(self):
        bob, observer = self.service.caller("bob"), self.service.caller("observer")
        made = {name: [] for name in (*VERDICTS, "throttled", "other", "nightly", "bob")}
        for _ in range(3):
            for verdict in VERDICTS:
                made[verdict].append(self.make(verdict))
            for name, verdict, fields in (
                ("throttled", "exhaustive", {"throttled": True}),
                ("other", "partial", {"source": "other"}),
                ("nightly", "open", {"label": "nightly"}),
                ("bob", "open", {"caller": bob}),
            ):
                made[name].append(self.make(verdict, **fields))
                made[verdict].append(made[name][-1])
        everything = self.listed(observer)[::-1]
        complete = [scan for scan in everything if scan in made["exhaustive"] + made["unproven"]]
        for expected, filters in (
            *((made[verdict], {"verdict": f"VERDICT_{verdict.upper()}"}) for verdict in VERDICTS),
            (made["throttled"], {"throttled": True}),
            (made["other"], {"source": "other"}),
            (made["nightly"], {"search": "nightly"}),
            (made["bob"], {"principal": "bob"}),
            (made["open"], {"state": "COMPLETION_OPEN"}),
            (made["partial"], {"state": "COMPLETION_PARTIAL"}),
            (complete, {"state": "COMPLETION_COMPLETE"}),
            (made["partial"], {"stop_reason": "STOP_REASON_PAGE_LIMIT_EXCEEDED"}),
            (made["other"], {"source": "other", "principal": "ann", "verdict": "VERDICT_PARTIAL"}),
        ):
            with self.subTest(filters):
                self.assertFullPages(expected, observer, **filters)

    def test_filters_on_two_traits_must_both_hold(self):
        both = []
        for _ in range(3):
            both.append(self.make("partial", throttled=True))
            self.make("partial")
            self.make("exhaustive", throttled=True)
        self.assertEqual(self.listed(verdict="VERDICT_PARTIAL", throttled=True), both[::-1])
        self.assertEqual(self.listed(verdict="VERDICT_PARTIAL", state="COMPLETION_OPEN"), [])

    def test_since_includes_a_scan_that_started_at_that_very_time(self):
        scans = [self.make() for _ in range(6)]
        (third,) = self.ann.ListScans(search=scans[2]).scans
        self.assertFullPages(scans[2:], since=third.start_time.ToJsonString())
        third.start_time.nanos += 1
        self.assertFullPages(scans[3:], since=third.start_time.ToJsonString())

    def test_since_may_be_any_time(self):
        scan = self.make()
        self.assertEqual(self.listed(since="0001-01-01T00:00:00Z"), [scan])
        self.assertEqual(self.listed(since="9999-12-31T23:59:59Z"), [])

    def test_a_scan_moves_between_verdicts_as_it_goes_on(self):
        scan = self.make("partial")
        self.ann.ResumeScan(scan_id=scan, budget={"max_pages": 9}, purpose="the rest")
        self.wait_until_listed(scan, verdict="VERDICT_OPEN")
        self.assertEqual(self.listed(verdict="VERDICT_PARTIAL"), [])
        self.ann.read(self.ann.Report(scan_id=scan).report.unread_ref)
        self.wait_until_listed(scan, verdict="VERDICT_EXHAUSTIVE")
        self.assertEqual(self.listed(verdict="VERDICT_OPEN"), [])

    def test_a_scan_is_listed_as_throttled_while_it_still_waits(self):
        scan = self.ann.start(params=self.throttling({"Retry-After": 100}), background=True)
        self.wait_until_listed(scan.scan_id, throttled=True, verdict="VERDICT_OPEN")

    def test_an_unknown_verdict_is_refused(self):
        with self.assertRefused("INVALID_REQUEST", "verdict"):
            self.ann.ListScans(verdict=99)


class Search(FindingCase):
    def test_a_whole_id_or_label_is_found_however_it_was_pasted(self):
        scan, _ = self.make(label="Nightly"), self.make(label="nightly-2")
        for text in (scan, scan.upper(), f" {scan}\n", "Nightly", "nightly", " NIGHTLY "):
            self.assertEqual(self.listed(search=text), [scan], text)
        for text in (scan[:-1], "night", "0" * 24, "*", "{x}", "é" * 12):
            self.assertEqual(self.listed(search=text), [], text)

    def test_a_scan_found_by_id_must_meet_the_other_filters(self):
        scan = self.make("partial")
        self.assertEqual(self.listed(search=scan, verdict="VERDICT_PARTIAL"), [scan])
        for other in ({"verdict": "VERDICT_OPEN"}, {"source": "other"}, {"throttled": True}):
            self.assertEqual(self.listed(search=scan, **other), [], other)

    def test_it_shows_nothing_of_a_scan_that_the_caller_may_not_see(self):
        scan = self.make(label="nightly")
        self.make(label="nightly")
        nothing = self.ann.ListScans(search="absent")
        self.assertEqual(self.listed(self.service.caller("observer"), search=scan), [scan])
        for caller in (*map(self.service.caller, ("bob", "outsider")), self.end_user("eve")):
            for text in (scan, "nightly"):
                self.assertEqual(caller.ListScans(search=text, page_size=1), nothing)


if __name__ == "__main__":
    unittest.main()
