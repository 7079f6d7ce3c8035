"""The limits on a reply and on what a scan accumulates, in docs/api.md."""

import json
import unittest

from support import WHOLE, LimitCase, numbered, page, response

# isort: split
from harness.caller import CallError


class Replies(LimitCase):
    @classmethod
    def sources(cls):
        return {f"spare{n}": {} for n in range(1000)}

    def assertPaged(self, call, field, **fields):
        """For a listing of more than 1,000."""
        for asked, given in (0, 100), (1001, 1000):
            reply = call(page_size=asked, **fields)
            self.assertEqual(len(getattr(reply, field)), given)
            self.assertTrue(reply.next_page_token)

    def test_next_page_gives_1000_records_by_default(self):
        first = self.caller.NextPage(ref=self.stopped_scan(page(numbered(1001))).first_ref)
        self.assertEqual(len(first.records), 1000)
        self.assertEqual(self.caller.read(first.next_ref)[0], ["1000"])

    def test_bytes_of_records(self):
        report = self.stopped_scan(page(numbered(40, padding="x" * 100_000)))
        ids = list(map(str, range(40)))
        for asked, count in (0, 9), (3_500_001, 34), (2**31 - 1, 34):
            reply = self.caller.NextPage(ref=report.first_ref, max_bytes=asked)
            self.assertEqual([record.id for record in reply.records], ids[:count])
            self.assertEqual(self.caller.read(reply.next_ref)[0], ids[count:])
        reply = self.caller.GetRecords(scan_id=report.scan_id, ids=ids)
        self.assertEqual(len(reply.records), 34)
        self.assertCountEqual([*(record.id for record in reply.records), *reply.deferred_ids], ids)

    def test_a_page_of_sources(self):
        self.assertPaged(self.caller.ListSources, "sources")

    def test_a_page_of_scans(self):
        for _ in range(1001):
            self.caller.start()
        self.assertPaged(self.caller.ListScans, "scans")

    def test_a_page_of_items(self):
        scan_id = self.stopped_scan(page(numbered(1001))).scan_id
        worklist = self.caller.SealWorklist(scan_id=scan_id, job="paged").worklist
        self.assertPaged(self.caller.ListItems, "items", worklist_id=worklist.worklist_id)

    def test_an_error_message_is_cut(self):
        with self.assertRaises(CallError) as caught:
            self.caller.start(params={"é" * 5000: ""})
        self.assertEqual(caught.exception.reason, "INVALID_REQUEST")
        self.assertLessEqual(len(caught.exception.message.encode()), 1000)

    def test_resumes_and_a_page_of_their_journal(self):
        scan_id = self.caller.start(budget={"max_pages": 1}).scan_id

        def resume(number):
            self.caller.ResumeScan(scan_id=scan_id, budget={"max_pages": number + 1}, purpose="on")

        for number in range(1, 1000):
            resume(number)
        self.assertLimit(1000, resume, "1,?000", "NOT_RESUMABLE")
        self.caller.CancelScan(scan_id=scan_id)
        self.assertPaged(self.caller.ReadJournal, "entries", scan_id=scan_id)


class Aggregates(LimitCase):
    def aggregate(self, function, values, **keys):
        """Over records whose `value` is each of these JSON texts."""
        records = ",".join(f'{{"id":{n},"value":{value}}}' for n, value in enumerate(values))
        query = {"aggregates": [{"function": f"AGGREGATE_FUNCTION_{function}", **keys}]}
        return self.assertStops(
            response(f'{{"data":[{records}],"next":null}}'), WHOLE, query=query
        ).aggregates[0]

    def test_number_of_groups(self):
        result = self.aggregate("COUNT", range(1001), group_by="value")
        self.assertEqual((len(result.groups), result.records_left_out), (1000, 1))

    def test_name_of_a_group(self):
        result = self.aggregate("COUNT", [f'"{"x" * n}"' for n in (256, 257)], group_by="value")
        self.assertEqual((list(result.groups), result.records_left_out), (["x" * 256], 1))

    def test_bytes_of_all_groups(self):
        records = [{"id": n, "value": f"{n:0250}"} for n in range(1000)]
        aggregate = {"function": "AGGREGATE_FUNCTION_MAX", "field": "value", "group_by": "value"}
        report = self.assertStops(
            response(json.dumps({"data": records, "next": None})),
            WHOLE,
            query={"aggregates": [aggregate] * 10},
        )
        # Each aggregate has 250,000 bytes, and a group takes 502.
        for result in report.aggregates:
            self.assertEqual((len(result.groups), result.records_left_out), (499, 501))
        self.assertIn("501 records", report.status.claim)

    def test_value_for_min_and_max(self):
        # The value is JSON text, so its quotes count.
        for function in "MIN", "MAX":
            result = self.aggregate(function, [f'"{"x" * n}"' for n in (254, 255)], field="value")
            self.assertEqual((result.value, result.records_left_out), (f'"{"x" * 254}"', 1))

    def test_digits_for_sum_and_mean(self):
        most = "1" * 400 + "." + "1" * 400
        for function in "SUM", "MEAN":
            values = [most, "1" + most, most + "1", "1e999999999", "1e-999999999"]
            result = self.aggregate(function, values, field="value")
            self.assertEqual((result.value, result.records_left_out), (most, 4))


if __name__ == "__main__":
    unittest.main()
