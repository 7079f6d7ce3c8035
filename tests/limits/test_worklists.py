"""The limits on worklists, in docs/api.md."""

import unittest

from support import LimitCase, numbered, page, response

# isort: split
from harness.waiting import wait_until


class Worklists(LimitCase):
    @classmethod
    def sources(cls):
        return {"checked": {"item": {"url": "/items/{id}"}}}

    def seal(self, count, source="items"):
        """For a job that is the test's own."""
        scan_id = self.stopped_scan(page(numbered(count)), source).scan_id
        return self.caller.SealWorklist(scan_id=scan_id, job=self._testMethodName).worklist

    def test_number_of_items(self):
        self.assertLimit(100_000, self.seal, "100,?000", "WRONG_STATE")

    def test_name_of_a_job(self):
        scan_id = self.stopped_scan(page(numbered(1))).scan_id
        self.assertLimit(
            128, lambda n: self.caller.SealWorklist(scan_id=scan_id, job="j" * n), "job.*128"
        )

    def test_worklists_of_a_scan(self):
        scan_id = self.stopped_scan(page(numbered(1))).scan_id

        def seal(number):
            self.caller.SealWorklist(scan_id=scan_id, job=f"job-{number}")

        for number in range(1, 20):
            seal(number)
        self.assertLimit(20, seal, "20", "WRONG_STATE")

    def test_items_in_a_claim_and_items_unsettled(self):
        worklist_id = self.seal(5001).worklist_id

        def claim(**fields):
            return self.caller.ClaimItems(worklist_id=worklist_id, **fields)

        self.assertEqual(len(claim().items), 1)
        self.assertEqual([len(claim(max_items=101).items) for _ in range(50)], [100] * 49 + [99])
        refused = claim()
        self.assertEqual((len(refused.items), refused.counts.waiting), (0, 1))
        self.assertRegex(refused.obstacle, "5,?000")

    def test_hold(self):
        worklist_id = self.seal(2).worklist_id
        self.assertLimit(
            24 * 3600,
            lambda n: self.caller.ClaimItems(worklist_id=worklist_id, hold=f"{n}s"),
            "hold.*24",
        )

    def test_notes(self):
        worklist_id = self.seal(1).worklist_id
        item = self.caller.ClaimItems(worklist_id=worklist_id).items[0]
        closing = {"worklist_id": worklist_id, "id": item.id, "outcome": "OUTCOME_DONE"}
        with self.assertRefused("INVALID_REQUEST", "note.*1,?024"):
            self.caller.SettleItem(note="x" * 1025, **closing)
        self.assertLimit(
            1024,
            lambda n: self.caller.FileReceipt(
                claim_token=item.claim_token, note="x" * n, **closing
            ),
            "note.*1,?024",
        )
        self.assertLimit(
            1024,
            lambda n: self.caller.ApproveWorklist(worklist_id=worklist_id, note="x" * n),
            "note.*1,?024",
        )

    def test_inconclusive_version_checks(self):
        worklist_id = self.seal(1, "checked").worklist_id
        self.upstream.answer = lambda _: response("", 503)
        wait_until(
            lambda: self.caller.ClaimItems(worklist_id=worklist_id).counts.set_aside,
            "the item to be set aside",
        )
        self.assertEqual(self.upstream.paths.count("/items/0"), 5)

    def test_ids_shown_in_a_difference(self):
        self.seal(1)
        added = self.seal(102).difference.added
        self.assertEqual((added.count, len(added.ids)), (101, 100))
        dropped = self.seal(1).difference.dropped
        self.assertEqual((dropped.count, len(dropped.ids)), (101, 100))


if __name__ == "__main__":
    unittest.main()
