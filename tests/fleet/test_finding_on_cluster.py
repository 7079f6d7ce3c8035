"""Listing and counting on Redis Cluster, where the index lies on several nodes."""

import unittest

from harness.finding import VERDICTS, FindingCase, figures, pages, scan_ids
from harness.redis_cluster import Cluster


class OnCluster(FindingCase):
    def store(self):
        self.cluster = self.enterContext(Cluster())
        return self.cluster.config()

    def test_everything_is_found_before_and_after_the_index_changes_nodes(self):
        approver = self.service.caller("approver")
        scans = [self.make(verdict) for verdict in VERDICTS * 6]
        scans.append(self.make("exhaustive", throttled=True, label="nightly"))
        approved, waiting = (
            self.ann.SealWorklist(scan_id=scan, job=scan).worklist.worklist_id
            for scan in scans[2:4]
        )
        approver.ApproveWorklist(worklist_id=approved)
        slots = self.cluster.slots_in_use("pw:{index*")
        self.assertGreater(len({self.cluster.owner(slot) for slot in slots}), 1)

        def check():
            last = pages(self.ann.ListScans, page_size=10)[-1]
            newer = self.ann.ListScans(page_token=last.previous_page_token)
            self.assertEqual(scan_ids(newer) + scan_ids(last), scans[::-1])
            self.assertEqual(
                self.listed(verdict="VERDICT_UNPROVEN", page_size=4), scans[2::4][::-1]
            )
            for filters in ({"throttled": True}, {"search": "nightly"}, {"search": scans[-1]}):
                self.assertEqual(self.listed(**filters), scans[-1:])
            self.assertEqual(
                figures(approver.CountScans().all),
                {"open": 6, "exhaustive": 7, "unproven": 6, "partial": 6, "throttled": 1},
            )
            queue = approver.ListWorklists(awaits_approval=True)
            self.assertEqual([worklist.worklist_id for worklist in queue.worklists], [waiting])
            self.assertEqual(approver.ListWorklists().total_size, 2)
            (failed,) = self.ann.ReadJournal(scan_id=scans[-1], failed_only=True).entries
            self.assertEqual(failed.status, 429)

        check()
        for slot in slots + self.cluster.slots_in_use("*awaiting*"):
            self.cluster.begin_move(slot).finish()
        check()


if __name__ == "__main__":
    unittest.main()
