"""Every RPC against every kind of caller. An RPC with no row in the table fails the test."""

import dataclasses
import unittest

from harness import api
from harness.caller import enum_name, outcome
from harness.case import FleetCase
from harness.service import principal
from harness.waiting import wait_until

ROLES = ["agent", "observer", "approver", "admin"]
PRINCIPALS = {
    "owner": principal("owner", tenant="acme"),
    "colleague": principal("colleague", tenant="acme"),
    "no-role": principal("no-role", tenant="acme", roles=[]),
    "observer": principal("observer", tenant="acme", roles=["observer"]),
    "approver": principal("approver", tenant="acme", roles=["approver"]),
    "admin": principal("admin", tenant="acme", roles=["admin"]),
    "outsider": principal("outsider", tenant="globex", roles=ROLES),
}
AGENTS = {"owner", "colleague", "outsider"}
# These know that the owner's scan exists. To the others it must look like one that does not.
AWARE = {"owner", "observer", "approver", "admin"}
OWNER = {"owner"}


@dataclasses.dataclass
class Rule:
    allowed: set
    fields: tuple = ()  # Taken from the subjects.
    unaware_get: str = "SCAN_NOT_FOUND"
    listing: str = ""  # Refuses nobody: this field is empty for those who are not allowed.


def worklist_rule(allowed, *fields):
    return Rule(allowed, ("worklist_id", *fields), "WORKLIST_NOT_FOUND")


RULES = {
    "StartScan": Rule(AGENTS, ("query",), "ACCESS_DENIED"),
    "GetCaller": Rule(set(PRINCIPALS)),
    "ListSources": Rule(AGENTS, listing="sources"),
    "DescribeSource": Rule(AGENTS, ("source",), "ACCESS_DENIED"),
    "Ask": Rule(AGENTS, ("sql",), "ACCESS_DENIED"),
    "DiffScans": Rule(OWNER, ("old_scan_id", "new_scan_id")),
    "ListTools": Rule(set(PRINCIPALS)),
    # A tool's own calls are held to the other rules, and their refusal is its result.
    "CallTool": Rule(set(PRINCIPALS), ("name",)),
    "ListScans": Rule(AWARE, listing="scans"),
    "CountScans": Rule(AWARE, listing="sources"),
    "NextPage": Rule(OWNER, ("ref",)),
    "GetRecords": Rule(OWNER, ("scan_id", "ids")),
    "ResumeScan": Rule(OWNER, ("scan_id", "budget", "purpose")),
    "CancelScan": Rule({"owner", "admin"}, ("scan_id",)),
    "Report": Rule(AWARE, ("scan_id",)),
    "ReadJournal": Rule(AWARE, ("scan_id",)),
    "ListGaps": Rule(AWARE, ("scan_id",)),
    "WatchScan": Rule(AWARE, ("scan_id",)),
    "SealWorklist": Rule(OWNER, ("scan_id", "job")),
    "GetWorklist": worklist_rule(AWARE),
    "ListWorklists": Rule(AWARE, listing="worklists"),
    "ListItems": worklist_rule({"owner", "approver"}),
    "ApproveWorklist": worklist_rule({"approver"}),
    "ClaimItems": worklist_rule(OWNER),
    "FileReceipt": worklist_rule(OWNER, "id", "claim_token", "outcome"),
    "SettleItem": worklist_rule({"approver"}, "id", "outcome", "note"),
}


class EveryRpc(FleetCase):
    def setUp(self):
        source = self.upstream.source(item={"url": "/items/{id}"})
        self.service = self.serve(principals=PRINCIPALS, sources={"items": source})
        self.callers = {name: self.service.caller(name) for name in PRINCIPALS}
        self.jobs = 0

    def make_subjects(self):
        """A resumable scan, its worklist and an item in doubt: each RPC can succeed on these."""
        self.jobs += 1
        owner = self.callers["owner"]
        scan = owner.start(budget={"max_pages": 1})
        owner.read(scan.next_ref)
        sealed = owner.SealWorklist(scan_id=scan.scan_id, job=f"job-{self.jobs}")
        worklist = {"worklist_id": sealed.worklist.worklist_id}
        self.callers["approver"].ApproveWorklist(**worklist)
        item = owner.ClaimItems(**worklist, hold="0.001s").items[0]
        wait_until(
            lambda: enum_name(owner.ListItems(**worklist).items[0], "state") == "IN_DOUBT",
            "the claim to run out",
        )
        return worklist | {
            "query": {"source": "items"},
            "scan_id": scan.scan_id,
            "old_scan_id": scan.scan_id,
            "new_scan_id": scan.scan_id,
            "source": "items",
            "sql": "select count(*) from items",
            "name": "list_sources",
            "ref": scan.next_ref,
            "ids": ["1"],
            "budget": {"max_pages": 2},
            "purpose": "one more page",
            "job": "another-job",
            "id": item.id,
            "claim_token": item.claim_token,
            "outcome": "OUTCOME_DONE",
            "note": "looked at the record",
        }

    def request(self, rpc, subjects):
        return {field: subjects[field] for field in RULES[rpc].fields}

    def state(self, subjects):
        owner = self.callers["owner"]
        return (
            len(self.upstream.requests),
            len(self.service.events("scan started")),
            owner.Report(scan_id=subjects["scan_id"]),
            owner.ListItems(worklist_id=subjects["worklist_id"]),
        )

    def test_the_table_has_a_row_for_every_rpc(self):
        self.assertCountEqual(RULES, api.methods())

    def test_no_token_and_an_unknown_token_are_refused(self):
        subjects = self.make_subjects()
        before = self.state(subjects)
        for caller in (self.service.caller(), self.service.caller("unknown")):
            for rpc in api.methods():
                with self.subTest(rpc), self.assertRefused("UNAUTHENTICATED"):
                    caller.call(rpc, **self.request(rpc, subjects))
        self.assertEqual(self.state(subjects), before)

    def test_another_tenant_and_each_lesser_role_are_refused(self):
        subjects = self.make_subjects()
        before = self.state(subjects)
        for rpc in api.methods():
            rule, request = RULES[rpc], self.request(rpc, subjects)
            for name in sorted(PRINCIPALS.keys() - rule.allowed):
                with self.subTest(rpc=rpc, caller=name):
                    if rule.listing:
                        reply = self.callers[name].call(rpc, **request)
                        self.assertEqual(list(getattr(reply, rule.listing)), [])
                        self.assertEqual(getattr(reply, "next_page_token", ""), "")
                        continue
                    with self.assertRefused("ACCESS_DENIED" if name in AWARE else rule.unaware_get):
                        self.callers[name].call(rpc, **request)
        self.assertEqual(self.state(subjects), before)

    def test_those_allowed_succeed_with_the_same_request(self):
        for rpc in api.methods():
            rule = RULES[rpc]
            subjects = self.make_subjects()
            for name in sorted(rule.allowed):
                with self.subTest(rpc=rpc, caller=name):
                    reply = self.callers[name].call(rpc, **self.request(rpc, subjects))
                    if rule.listing:
                        self.assertTrue(getattr(reply, rule.listing))

    def test_another_tenant_cannot_tell_a_refusal_from_a_wrong_id(self):
        subjects = self.make_subjects()
        for rpc in api.methods():
            request = self.request(rpc, subjects)
            for field in request.keys() & {"scan_id", "old_scan_id", "worklist_id"}:
                absent = request[field][:-1] + ("1" if request[field].endswith("0") else "0")
                messages = []
                with self.subTest(rpc):
                    for fields in (request, request | {field: absent}):
                        with self.assertRefused(RULES[rpc].unaware_get) as refusal:
                            self.callers["outsider"].call(rpc, **fields)
                        messages.append(refusal.exception.message)
                    self.assertEqual(messages[0], messages[1])

    def test_an_agent_whose_role_is_taken_away_can_only_watch(self):
        subjects = self.make_subjects()
        demoted = principal("owner", tenant="acme", roles=["observer"])
        self.service.reload(principals=PRINCIPALS | {"owner": demoted})
        for rpc in api.methods():
            if "observer" not in RULES[rpc].allowed and not RULES[rpc].listing:
                with self.subTest(rpc):
                    got = outcome(self.callers["owner"].call, rpc, **self.request(rpc, subjects))
                    self.assertEqual(got, "ACCESS_DENIED")


if __name__ == "__main__":
    unittest.main()
