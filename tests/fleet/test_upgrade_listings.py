"""Scans and worklists that earlier releases stored are listed and counted, once the index has moved.

test_upgrade_receipts.py and test_format_2.py say what the two files hold.
"""

import subprocess
import unittest
from pathlib import Path
from typing import ClassVar

import test_format_2 as format_2
import test_upgrade_receipts as first_release
from harness.case import FleetCase
from harness.finding import figures, pages, scan_ids
from harness.waiting import wait_until


class Upgrade:
    """The cases for both files."""

    def setUp(self):
        with Path(__file__).with_name(self.FILE).open() as commands:
            load = ["redis-cli", "-s", self.redis.folder / "socket"]
            subprocess.run(load, stdin=commands, capture_output=True, check=True)
        self.stored = self.redis.command("HKEYS", "pw:{index}:entries")
        config = self.enterContext(self.UPSTREAM()).config()
        # Two, since each replica moves what it finds.
        self.caller, _ = (self.serve(**config).caller() for _ in range(2))
        wait_until(lambda: not self.caller.CountScans().incomplete, "the index to move")

    def listed(self, **filters):
        found = pages(self.caller.ListScans, page_size=1, **filters)
        return [scan_id for page in found for scan_id in scan_ids(page)]

    def test_each_scan_is_listed_and_counted_once_and_the_old_index_is_gone(self):
        self.assertCountEqual(self.listed(), self.stored)
        counts = self.caller.CountScans()
        self.assertEqual({each.source: figures(each) for each in counts.sources}, self.COUNTS)
        for source, expected in self.COUNTS.items():
            for verdict, count in expected.items():
                found = self.listed(source=source, verdict=f"VERDICT_{verdict.upper()}")
                self.assertEqual(len(found), count, (source, verdict))
        for scan_id in self.stored:
            self.assertEqual(self.listed(search=scan_id), [scan_id])
        self.assertEqual(self.redis.command("KEYS", "pw:{index}:*"), [])

    def test_the_worklists_are_listed(self):
        wait_until(lambda: self.caller.ListWorklists().total_size >= len(self.WORKLISTS), "them")
        listed = self.caller.ListWorklists().worklists
        self.assertCountEqual([worklist.worklist_id for worklist in listed], self.WORKLISTS)


class FirstRelease(Upgrade, FleetCase):
    FILE = "first_release.redis"
    UPSTREAM = first_release.Providers
    COUNTS: ClassVar = {"tags": {"exhaustive": 2}, "files": {"open": 1}, "commits": {"open": 1}}
    WORKLISTS = (first_release.WORKLIST_OF_A, first_release.WORKLIST_OF_B)


class Format2(Upgrade, FleetCase):
    FILE = "format_2.redis"
    UPSTREAM = format_2.Forge
    COUNTS: ClassVar = {"repos": {"exhaustive": 1, "open": 1}}
    WORKLISTS = (format_2.WORKLIST,)


if __name__ == "__main__":
    unittest.main()
