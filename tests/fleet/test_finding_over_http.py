"""The HTTP routes that list and count, with their filters as query parameters."""

import unittest
from urllib.parse import urlencode

from harness.finding import FindingCase
from harness.service import token_of


class Routes(FindingCase):
    def get(self, path, name="ann", **query):
        reply = self.service.fetch(f"{path}?{urlencode(query)}", token=token_of(name))
        self.assertEqual(reply.status, 200, reply.text)
        return reply.json()

    def post(self, path, name="ann", **body):
        return self.service.fetch(path, body=body, token=token_of(name))

    def found(self, **query):
        return [scan["scan_id"] for scan in self.get("/v1/scans", **query).get("scans", [])]

    def test_scans_are_filtered_and_paged_both_ways(self):
        unproven, throttled = self.make("unproven"), self.make("partial", throttled=True)
        labelled = self.make(label="nightly")
        self.assertEqual(self.found(verdict="VERDICT_UNPROVEN"), [unproven])
        self.assertEqual(self.found(throttled="true"), [throttled])
        self.assertEqual(self.found(search="nightly"), [labelled])
        first = self.get("/v1/scans", page_size=1)
        self.assertEqual(self.found(since=first["scans"][0]["start_time"]), [labelled])
        second = self.get("/v1/scans", page_size=1, page_token=first["next_page_token"])
        self.assertEqual(self.found(page_token=second["previous_page_token"]), [labelled])

    def test_scans_are_counted(self):
        self.make("unproven")
        (counts,) = self.get("/v1/scan-counts", since="2000-01-01T00:00:00+02:00")["sources"]
        self.assertEqual((counts["source"], counts["unproven"]), ("loose", 1))
        self.assertFalse(self.get("/v1/scan-counts", since="2999-01-01T00:00:00Z").get("sources"))

    def test_the_journal_is_filtered(self):
        path = f"/v1/scans/{self.make('exhaustive', throttled=True)}/journal"
        for query, expected in (({"failed_only": "true"}, [1]), ({"from_sequence": 3}, [3, 4])):
            page = self.get(path, **query)
            self.assertEqual([entry["sequence"] for entry in page["entries"]], expected)
            self.assertEqual(page["total_size"], 4)

    def test_an_approver_finds_a_worklist_and_learns_of_a_late_approval(self):
        waiting, _ = self.seal(), self.seal("exhaustive")
        (entry,) = self.get("/v1/worklists", "approver", awaits_approval="true")["worklists"]
        self.assertEqual(entry["worklist_id"], waiting)
        path = f"/v1/worklists/{waiting}/approve"
        self.assertEqual(self.post(path, "approver", note="  ").status, 400)
        self.assertFalse(self.post(path, "approver").json().get("already_approved"))
        self.assertTrue(self.post(path, "approver").json()["already_approved"])

    def test_a_late_cancel_says_so(self):
        reply = self.post(f"/v1/scans/{self.make('exhaustive')}/cancel")
        self.assertTrue(reply.json()["already_stopped"])

    def test_a_wrong_parameter_is_named(self):
        for path, name in (
            ("/v1/scans", "verdict"),
            ("/v1/scans", "throttled"),
            ("/v1/scans", "since"),
            ("/v1/scan-counts", "since"),
            ("/v1/worklists", "awaits_approval"),
        ):
            with self.subTest(path=path, name=name):
                reply = self.service.fetch(f"{path}?{name}=maybe", token=token_of("ann"))
                self.assertEqual(reply.status, 400)
                self.assertIn(name, reply.text)

    def test_the_routes_need_a_token(self):
        for path in ("/v1/scan-counts", "/v1/worklists"):
            self.assertEqual(self.service.fetch(path).status, 401)


if __name__ == "__main__":
    unittest.main()
