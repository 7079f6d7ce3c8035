"""What the first release left in Redis still holds: receipts, claims, worklists and open scans.

first_release.redis is all that the release had written after it had, with SOURCES:

- sealed the tags of image a for the job "tidy", filed old-1 as done, and claimed old-2;
- sealed the tags of image b for that job, which saw a's receipt and claim as its own;
- read the first two of five records of "files" and of "commits", and left both scans open.

Its durations are the longest that the release takes, so they run out in December 2036. Never
regenerate it with a later release.
"""

import subprocess
import unittest
from pathlib import Path

from harness.caller import enum_name
from harness.case import FleetCase
from harness.waiting import wait_until
from harness.web import Response, WebServer

LONGEST = "3650d"
TAGS = ["old-1", "old-2", "old-3"]

WORKLIST_OF_A = "87d1745a6dd1c4c92fb7dc51"
WORKLIST_OF_B = "2a34f140a3d69d1720bfeb9b"
CLAIM_TOKEN = "5f187fa63b6ae49e"
IDEMPOTENCY_KEY = "6dacc196f61ececa99c62ad74a9a2073"
FILES_REF = "0d3861cfbb80e608860ee732AQAAAAAFfbrNSX7L"
COMMITS_REF = "8e5088ba473a4fccc9a1b5f4AQAAAAD4-53QZfQJ"

# A URL is part of the stored contract, so the test's server stands in as a proxy.
ORIGIN = "http://upstream.test"
SOURCES = {
    "tags": {
        "url": ORIGIN + "/v2/{image}/tags",
        "params": {"image": {}},
        "records": "/tags",
        "id": "",
        "pagination": {"style": "cursor", "next": "/next", "to": "last"},
    },
    "files": {"preset": "google", "url": ORIGIN + "/files", "records": "/files"},
    "commits": {"preset": "github", "url": ORIGIN + "/repos/a/b/pulls/1/commits"},
}


class Providers(WebServer):
    """`extra` goes beside the records of "files"."""

    def __init__(self):
        super().__init__()
        self.extra = {}

    def config(self):
        return {
            "sources": {name: source | {"proxy": self.url} for name, source in SOURCES.items()},
            "budget": {"ceiling": {"max_duration": LONGEST}},
            "retention": LONGEST,
            "receipt_retention": LONGEST,
        }

    def answer(self, request):
        if request.path.endswith("/tags"):
            return Response({"tags": TAGS, "next": None})
        first = not {"pageToken", "after"} & request.query.keys()
        records = [{"id": number} for number in ((1, 2) if first else (3, 4, 5))]
        if request.path == "/files":
            cursor = {"nextPageToken": "second"} if first else {}
            return Response({"files": records, **cursor, **self.extra})
        link = {"Link": f'<{ORIGIN}{request.path}?after=2>; rel="next"'}
        return Response(records, headers=link if first else {})


class UpgradeCase(FleetCase):
    def setUp(self):
        self.providers = self.enterContext(Providers())
        with Path(__file__).with_name("first_release.redis").open() as commands:
            load = ["redis-cli", "-s", self.redis.folder / "socket"]
            subprocess.run(load, stdin=commands, capture_output=True, check=True)
        self.caller = self.serve(**self.providers.config()).caller()


class Receipts(UpgradeCase):
    def seal(self, image):
        scan = self.caller.start("tags", {"image": image})
        self.caller.read(scan.next_ref)
        return self.caller.SealWorklist(scan_id=scan.scan_id, job="tidy").worklist

    def claim(self, worklist_id):
        items = self.caller.ClaimItems(worklist_id=worklist_id, max_items=9).items
        return [item.id for item in items]

    def test_a_new_worklist_repeats_neither_a_receipt_nor_a_claim(self):
        worklist = self.seal("a")
        self.assertEqual(worklist.difference.already_receipted.ids, ["old-1"])
        self.assertEqual(self.claim(worklist.worklist_id), ["old-3"])
        self.assertEqual(self.claim(WORKLIST_OF_A), [])

    def test_an_old_worklist_goes_on_and_a_new_one_sees_what_it_does(self):
        self.assertEqual(self.claim(WORKLIST_OF_A), ["old-3"])
        self.assertEqual(self.claim(self.seal("a").worklist_id), [])

    def test_an_old_claim_takes_its_receipt_under_its_old_idempotency_key(self):
        item = self.caller.FileReceipt(
            worklist_id=WORKLIST_OF_A, id="old-2", claim_token=CLAIM_TOKEN, outcome="OUTCOME_DONE"
        ).item
        self.assertEqual(item.idempotency_key, IDEMPOTENCY_KEY)
        self.assertEqual(self.seal("a").difference.already_receipted.ids, ["old-1", "old-2"])

    def test_they_do_not_hold_back_another_collection(self):
        self.assertEqual(self.claim(self.seal("c").worklist_id), TAGS)

    def test_an_old_worklist_of_another_collection_gets_its_items(self):
        self.assertEqual(self.claim(WORKLIST_OF_B), ["old-2", "old-3"])
        # The release left this one out when it sealed the worklist.
        self.assertEqual(self.claim(self.seal("b").worklist_id), ["old-1"])

    def test_a_receipt_whose_worklist_has_expired_holds_everywhere_and_says_so(self):
        self.assertEqual(self.redis.command("DEL", f"pw:{{{WORKLIST_OF_A}}}:worklist"), 1)
        for image in "ac":
            worklist = self.seal(image)
            self.assertEqual(worklist.difference.receipts_of_unknown_collection, 1)
            self.assertEqual(self.claim(worklist.worklist_id), ["old-3"])


class OpenScans(UpgradeCase):
    def test_a_scan_goes_on_although_its_preset_has_gained_refinements(self):
        for ref in (FILES_REF, COMMITS_REF):
            ids, last = self.caller.read(ref)
            self.assertEqual(ids, ["3", "4", "5"])
            self.assertEqual(enum_name(last.status, "completion"), "COMPLETE")
            self.assertEqual(last.status.progress.records_inspected, 5)
        self.assertEqual(len(self.providers.requests), 2)

    def test_the_refinements_apply_to_its_later_pages(self):
        self.providers.extra = {"unreachableLocations": ["west"]}
        _, last = self.caller.read(FILES_REF)
        self.assertStopped(last.status, "UPSTREAM_INCOMPLETE", resumable=False)

    def test_a_resume_skips_nothing_that_was_not_delivered(self):
        (scan,) = wait_until(
            lambda: self.caller.ListScans(source="files").scans, "the index to move"
        )
        ref = self.caller.Report(scan_id=scan.scan_id).report.unread_ref
        self.assertEqual(self.caller.read(ref)[0][-3:], ["3", "4", "5"])


if __name__ == "__main__":
    unittest.main()
