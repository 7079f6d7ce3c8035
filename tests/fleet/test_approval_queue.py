"""ListWorklists, and what an approver is told."""

import unittest
from concurrent.futures import ThreadPoolExecutor

from harness.caller import enum_name
from harness.finding import OVERSEERS, FindingCase, pages
from harness.waiting import wait_until

BLANK_NOTES = (" ", "   ", "\N{NO-BREAK SPACE}", "\N{IDEOGRAPHIC SPACE}", "\N{ZERO WIDTH SPACE}")


def ids(page):
    return [worklist.worklist_id for worklist in page.worklists]


class QueueCase(FindingCase):
    def setUp(self):
        super().setUp()
        self.approver = self.service.caller("approver")


class Listing(QueueCase):
    def test_pages_are_newest_first_and_hold_while_more_are_sealed(self):
        sealed = [self.seal() for _ in range(5)][::-1]
        first = self.approver.ListWorklists(page_size=2)
        self.assertEqual((ids(first), first.total_size), (sealed[:2], 5))
        self.seal()
        rest = self.approver.ListWorklists(page_token=first.next_page_token)
        self.assertEqual((ids(rest), rest.total_size, rest.next_page_token), (sealed[2:], 6, ""))

    def test_the_queue_holds_only_those_that_wait_in_full_pages(self):
        waiting = []
        for _ in range(3):
            waiting.insert(0, self.seal())
            self.seal("exhaustive")
            self.approver.ApproveWorklist(worklist_id=self.seal())
        found = pages(self.approver.ListWorklists, awaits_approval=True, page_size=2)
        self.assertEqual([ids(page) for page in found], [waiting[:2], waiting[2:]])
        self.assertEqual([page.total_size for page in found], [3, 3])
        self.assertEqual(self.approver.ListWorklists().total_size, 9)

    def test_an_entry_says_who_sealed_it_why_it_waits_and_how_its_items_stand(self):
        approved, _ = self.seal(), self.seal("exhaustive")
        self.approver.ApproveWorklist(worklist_id=approved)
        self.ann.ClaimItems(worklist_id=approved, max_items=3)
        plain, entry = self.approver.ListWorklists().worklists
        self.assertEqual((plain.principal, plain.approval_reason), ("ann", ""))
        self.assertEqual(entry.approval_reason, "the scan is not exhaustive")
        self.assertEqual((entry.counts.total, entry.counts.claimed), (10, 3))
        self.assertEqual(entry.text, self.approver.GetWorklist(worklist_id=approved).worklist.text)

    def test_an_entry_names_no_record(self):
        for _ in range(2):
            scan = self.make("exhaustive")
            worklist = self.ann.SealWorklist(scan_id=scan, job="tidy").worklist
            self.upstream.records[99] = {"id": 99, "version": 1}
        self.assertEqual(worklist.difference.added.ids, ["99"])
        entry = self.service.caller("observer").ListWorklists().worklists[0]
        self.assertEqual((entry.difference.added.count, entry.difference.added.ids), (1, []))

    def test_a_caller_sees_its_own_and_an_overseer_its_tenants(self):
        callers = {name: self.service.caller(name) for name in self.service.config["principals"]}
        callers["eve"] = self.end_user("eve")
        own = {
            name: [self.seal(caller=callers[name])] for name in ("ann", "bob", "eve", "outsider")
        }
        tenant = own["eve"] + own["bob"] + own["ann"]
        for name, caller in callers.items():
            expected = tenant if name in OVERSEERS else own.get(name, [])
            for awaits_approval in (False, True):
                with self.subTest(name, awaits_approval=awaits_approval):
                    page = caller.ListWorklists(awaits_approval=awaits_approval, page_size=3)
                    self.assertEqual(
                        (ids(page), page.total_size, page.next_page_token),
                        (expected, len(expected), ""),
                    )

    def test_an_expired_worklist_leaves_the_queue_and_its_count(self):
        kept = self.seal()
        self.service.reload(retention="2s")
        self.seal()
        wait_until(lambda: self.approver.ListWorklists().total_size == 1, "the worklist to expire")
        page = self.approver.ListWorklists(awaits_approval=True)
        self.assertEqual((ids(page), page.total_size), ([kept], 1))

    def test_a_token_is_refused_with_another_filter(self):
        self.seal()
        self.seal()
        token = self.approver.ListWorklists(page_size=1).next_page_token
        with self.assertRefused("INVALID_REQUEST", "page_token"):
            self.approver.ListWorklists(awaits_approval=True, page_token=token)


class Deciding(QueueCase):
    def test_a_note_of_spaces_approves_nothing(self):
        worklist = self.seal()
        for note in BLANK_NOTES:
            with self.subTest(ascii(note)), self.assertRefused("INVALID_REQUEST", "note"):
                self.approver.ApproveWorklist(worklist_id=worklist, note=note)
        self.assertTrue(self.ann.GetWorklist(worklist_id=worklist).worklist.awaits_approval)

    def test_a_note_of_spaces_settles_nothing(self):
        worklist = {"worklist_id": self.seal("exhaustive")}
        (item,) = self.ann.ClaimItems(**worklist, hold="0.001s").items

        def in_doubt():
            return enum_name(self.ann.ListItems(**worklist).items[0], "state") == "IN_DOUBT"

        wait_until(in_doubt, "the claim to run out")
        for note in BLANK_NOTES:
            with self.subTest(ascii(note)), self.assertRefused("INVALID_REQUEST", "note"):
                self.approver.SettleItem(**worklist, id=item.id, outcome="OUTCOME_DONE", note=note)
        self.assertTrue(in_doubt())

    def test_of_approvers_at_once_one_wins_and_the_others_are_told(self):
        worklist = self.seal()

        def approve(number):
            return self.approver.ApproveWorklist(worklist_id=worklist, note=f"note {number}")

        with ThreadPoolExecutor(4) as pool:
            replies = list(pool.map(approve, range(4)))
        (winner,) = [number for number, reply in enumerate(replies) if not reply.already_approved]
        self.assertEqual({reply.worklist.approval_note for reply in replies}, {f"note {winner}"})

    def test_approving_what_needs_no_approval_changes_nothing(self):
        reply = self.approver.ApproveWorklist(worklist_id=self.seal("exhaustive"), note="fine")
        self.assertTrue(reply.already_approved)
        self.assertEqual((reply.worklist.approved_by, reply.worklist.approval_note), ("", ""))


if __name__ == "__main__":
    unittest.main()
