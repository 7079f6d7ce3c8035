"""A large page reaches Redis in batches, and any replica reads it back whole."""

import unittest

from harness.case import FleetCase
from harness.redis_proxy import RedisProxy
from harness.upstream import Upstream

RECORDS = 40_000
# Such a scan is stored in format 2, where held records can be cut into parts.
GROUPED = {"aggregates": [{"function": "AGGREGATE_FUNCTION_COUNT", "group_by": "team"}]}


class OneLargePage(FleetCase):
    def setUp(self):
        self.upstream = self.enterContext(Upstream(count=RECORDS))
        for number, record in self.upstream.records.items():
            record["team"] = f"team-{number % 4}"
        self.proxy = self.enterContext(RedisProxy(self.redis.port, delay=0))
        size = {"to": "limit", "default": RECORDS, "max": RECORDS}
        sources = {"items": self.upstream.source(page_size=size)}
        self.here, self.there = (
            self.serve(redis={"url": self.proxy.url}, sources=sources).caller() for _ in range(2)
        )

    def test_records_that_a_budget_held_back_are_read_by_another_replica(self):
        scan = self.here.start(query=GROUPED, budget={"max_records": 100})
        first, last = self.here.read(scan.next_ref)
        self.assertStopped(last.status, "RECORD_LIMIT_EXCEEDED")
        self.there.ResumeScan(scan_id=scan.scan_id, budget={"max_records": RECORDS}, purpose="all")
        self.assertWhole(self.there.read(last.resume_ref), before=first)

        (counts,) = self.there.Report(scan_id=scan.scan_id).report.aggregates
        self.assertEqual(list(counts.groups.values()), [str(RECORDS // 4)] * 4)
        self.assertEqual(self.upstream.positions(), [0])
        self.assertLess(max(command.size for command in self.proxy.sent), 450_000)

    def test_an_id_of_that_page_is_a_duplicate_on_another_replica(self):
        self.upstream.records[RECORDS + 1] = self.upstream.records[1]
        self.upstream.records[RECORDS + 2] = self.upstream.records[RECORDS]
        scan = self.here.start(budget={"max_pages": 1, "max_records": 2 * RECORDS})
        _, last = self.here.read(scan.next_ref)
        self.there.ResumeScan(scan_id=scan.scan_id, budget={"max_pages": 5}, purpose="all")
        ids, last = self.there.read(last.resume_ref)
        self.assertEqual((ids, last.status.progress.duplicates), ([], 2))


if __name__ == "__main__":
    unittest.main()
