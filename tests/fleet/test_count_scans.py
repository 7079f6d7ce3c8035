"""CountScans: its figures, their order, and whose scans they hold."""

import unittest

from harness.finding import OVERSEERS, VERDICTS, FindingCase, figures


class Counting(FindingCase):
    def by_source(self, caller=None, **fields):
        reply = (caller or self.ann).CountScans(**fields)
        return [(counts.source, figures(counts)) for counts in reply.sources]

    def test_each_figure_is_what_the_listing_gives(self):
        for verdict in VERDICTS:
            self.make(verdict)
        self.make("exhaustive", throttled=True)
        (middle,) = self.ann.ListScans(search=self.make("partial", source="other")).scans
        self.make("unproven", throttled=True)
        self.make()
        for span, total in (({}, 8), ({"since": middle.start_time.ToJsonString()}, 3)):
            reply = self.ann.CountScans(**span)
            self.assertEqual((reply.all.total, reply.incomplete), (total, False))
            self.assertEqual(sum(counts.total for counts in reply.sources), total)
            for counts in (reply.all, *reply.sources):
                filters = {name: {"verdict": f"VERDICT_{name.upper()}"} for name in VERDICTS}
                for name, narrow in (
                    filters | {"total": {}, "throttled": {"throttled": True}}
                ).items():
                    listed = self.listed(source=counts.source, **span, **narrow)
                    self.assertEqual(getattr(counts, name), len(listed), (span, name, counts))

    def test_the_worst_source_is_first_however_many_scans_another_has(self):
        for _ in range(4):
            self.make("exhaustive")
        self.make("partial", source="other")
        self.make("unproven")
        self.make("unproven")
        self.assertEqual(
            self.by_source(),
            [("loose", {"unproven": 2}), ("other", {"partial": 1}), ("items", {"exhaustive": 4})],
        )

    def test_of_equals_the_most_throttled_is_first(self):
        self.make("partial")
        self.make("partial", source="other", throttled=True)
        self.assertEqual([source for source, _ in self.by_source()], ["other", "items"])

    def test_a_caller_counts_only_what_it_may_list(self):
        eve = self.end_user("eve")
        callers = {name: self.service.caller(name) for name in self.service.config["principals"]}
        for caller, count in (
            (self.ann, 1),
            (callers["bob"], 2),
            (eve, 4),
            (callers["outsider"], 8),
        ):
            for _ in range(count):
                self.make(caller=caller)
        totals = {"ann": 1, "bob": 2, "eve": 4, "outsider": 8, "no-role": 0}
        for name, caller in (callers | {"eve": eve}).items():
            with self.subTest(name):
                total = 7 if name in OVERSEERS else totals[name]
                self.assertEqual(len(self.listed(caller)), total)
                self.assertEqual(caller.CountScans().all.total, total)
                self.assertEqual(self.by_source(caller), [("items", {"open": total})] * bool(total))

    def test_a_source_that_has_left_the_configuration_counts_only_in_the_sum(self):
        self.make("partial", source="other")
        self.make("exhaustive")
        self.service.reload(sources=self.sources("items"))
        self.assertEqual(self.by_source(), [("items", {"exhaustive": 1})])
        self.assertEqual(figures(self.ann.CountScans().all), {"exhaustive": 1, "partial": 1})

    def test_a_cancelled_scan_is_counted_once_as_partial(self):
        scan = self.make()
        self.ann.CancelScan(scan_id=scan)
        self.wait_until_listed(scan, verdict="VERDICT_PARTIAL")
        self.assertEqual(self.by_source(), [("items", {"partial": 1})])

    def test_a_scan_left_to_run_out_of_time_is_counted_as_partial(self):
        scan = self.ann.start(budget={"max_duration": "0.2s"}).scan_id
        self.wait_until_listed(scan, verdict="VERDICT_PARTIAL")
        self.assertEqual(self.by_source(), [("items", {"partial": 1})])


if __name__ == "__main__":
    unittest.main()
