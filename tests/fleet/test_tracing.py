"""Following one request: its traceparent upstream and in the journal, and the audit lines."""

import json
import unittest

from harness.caller import enum_name, outcome
from harness.case import FleetCase
from harness.service import principal
from harness.waiting import wait_until
from harness.web import Response


def trace_id(number):
    return f"{0xABC000 + number:032x}"


def trace(number):
    return f"00-{trace_id(number)}-00f067aa0ba902b7-01"


def traced(service, traceparent, name=None):
    caller = service.caller(name)
    caller.metadata = [("traceparent", traceparent)]
    return caller


class Traceparent(FleetCase):
    def assertSent(self, service, scan_id, expected):
        """Upstream and the journal agree on each request's traceparent. "" is none."""
        sent = [request.headers.get_all("traceparent") for request in self.upstream.requests]
        self.assertEqual(sent, [[each] if each else None for each in expected])
        entries = service.caller().ReadJournal(scan_id=scan_id).entries
        requests = [e for e in entries if enum_name(e, "kind") in ("REQUEST", "VERSION_CHECK")]
        self.assertEqual([entry.traceparent for entry in requests], expected)
        self.upstream.requests.clear()

    def test_the_starts_holds_on_another_replica_unless_next_page_has_its_own(self):
        first, second = self.serve(), self.serve()
        scan = traced(first, trace(1)).start()
        ref = scan.next_ref
        for caller in (second.caller(), traced(second, trace(2)), second.caller()):
            ref = caller.NextPage(ref=ref).next_ref
        self.assertSent(first, scan.scan_id, [trace(1), trace(2), trace(1)])

    def test_a_retry_carries_it_too(self):
        service = self.serve()
        failures = [Response(status=503)]
        self.upstream.intercept = lambda request: failures.pop() if failures else None
        scan = service.caller().start()
        traced(service, trace(1)).NextPage(ref=scan.next_ref)
        self.assertSent(service, scan.scan_id, [trace(1)] * 2)

    def test_it_comes_by_http_too(self):
        service = self.serve(http_listen="127.0.0.1:0")
        body = {"query": {"source": "items"}}
        scan = service.fetch("/v1/scans", body=body, headers={"Traceparent": trace(1)}).json()
        ref = scan["next_ref"]
        for headers in ({}, {"traceparent": trace(2)}):
            ref = service.fetch("/v1/pages", body={"ref": ref}, headers=headers).json()["next_ref"]
        self.assertSent(service, scan["scan_id"], [trace(1), trace(2)])

    def test_it_comes_by_mcp_too(self):
        service = self.serve(http_listen="127.0.0.1:0")
        params = {"name": "start_scan", "arguments": {"source": "items"}}
        body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        headers = {"traceparent": trace(1), "Accept": "application/json, text/event-stream"}
        self.assertEqual(service.fetch("/mcp", body=body, headers=headers).status, 200)
        (started,) = service.events("scan started")
        self.assertSent(service, started["scan_id"], [trace(1)])

    def test_a_background_scan_keeps_it_when_another_replica_adopts_it(self):
        first = self.serve(lease="1s")
        gate = self.upstream.hold(after=10)
        scan = traced(first, trace(1)).start(background=True)
        gate.wait_for_request()
        first.kill()
        second = self.serve()
        self.assertWhole(traced(second, trace(2)).read(scan.next_ref))
        self.assertSent(second, scan.scan_id, [trace(1)] * 4)

    def test_a_resume_replaces_it_only_with_one_of_its_own(self):
        service = self.serve()
        scan = traced(service, trace(1)).start(budget={"max_pages": 1}, background=True)
        for pages, caller in ((2, traced(service, trace(2))), (3, service.caller())):
            caller.wait_for_stop(scan.scan_id)
            caller.ResumeScan(scan_id=scan.scan_id, budget={"max_pages": pages}, purpose="more")
        self.assertTrue(caller.wait_for_stop(scan.scan_id).exhaustive)
        self.assertSent(service, scan.scan_id, [trace(1), trace(2), trace(2)])

    def test_a_version_check_carries_its_claims(self):
        service = self.serve(sources={"items": self.upstream.source(item={"url": "/items/{id}"})})
        caller = service.caller()
        scan = traced(service, trace(1)).start(query={"page_size": 30})
        caller.read(scan.next_ref)
        worklist = caller.SealWorklist(scan_id=scan.scan_id, job="tidy").worklist
        traced(service, trace(2)).ClaimItems(worklist_id=worklist.worklist_id)
        caller.ClaimItems(worklist_id=worklist.worklist_id)
        self.assertSent(service, scan.scan_id, [trace(1), trace(2), ""])

    def test_an_invalid_one_is_ignored(self):
        service = self.serve()
        valid = trace(1)
        for header in (
            "nonsense",
            valid.upper(),
            valid[:-1],
            f"{valid}-more",
            f"{valid},{valid}",
            f"ff{valid[2:]}",
            valid.replace(trace_id(1), "0" * 32),
            valid.replace("00f067aa0ba902b7", "0" * 16),
        ):
            with self.subTest(header):
                caller = traced(service, header)
                scan = caller.start(query={"page_size": 30})
                self.assertWhole(caller.read(scan.next_ref))
                self.assertSent(service, scan.scan_id, [""])
        self.assertNotIn("trace_id", service.log)

    def test_an_invalid_one_does_not_displace_the_starts(self):
        service = self.serve()
        scan = traced(service, trace(1)).start()
        traced(service, "nonsense").NextPage(ref=scan.next_ref)
        self.assertSent(service, scan.scan_id, [trace(1)])

    def test_a_later_version_goes_on_as_version_00(self):
        service = self.serve()
        scan = traced(service, f"01{trace(1)[2:]}-a-later-field").start()
        service.caller().NextPage(ref=scan.next_ref)
        self.assertSent(service, scan.scan_id, [trace(1)])


class Audit(FleetCase):
    def setUp(self):
        self.service = self.serve(
            http_listen="127.0.0.1:0",
            principals={
                "ann": principal("ann", tenant="acme", sources=["items"]),
                "bob": principal("bob", tenant="acme", sources=["items"]),
                "sue": principal("sue", tenant="acme", roles=["approver", "admin"]),
            },
        )

    def audit(self, *fields):
        """These fields of each audit line. Every line of the log must be JSON."""
        lines = [json.loads(line) for line in self.service.log.split("\n")[:-1]]
        return [tuple(map(line.get, fields)) for line in lines if line.get("audit") == "true"]

    def test_each_decision_leaves_one_line_that_says_who(self):
        ann, sue = traced(self.service, trace(1), "ann"), traced(self.service, trace(2), "sue")
        scan = ann.start(budget={"max_pages": 1})
        last = ann.read(scan.next_ref)[1]
        ann.ResumeScan(scan_id=scan.scan_id, budget={"max_pages": 9}, purpose="the rest")
        ann.NextPage(ref=last.resume_ref)
        for _ in range(2):
            self.service.caller("sue").CancelScan(scan_id=scan.scan_id)
        worklist = {
            "worklist_id": ann.SealWorklist(scan_id=scan.scan_id, job="tidy").worklist.worklist_id
        }
        self.assertEqual(outcome(ann.ClaimItems, **worklist), "APPROVAL_REQUIRED")
        for _ in range(2):
            sue.ApproveWorklist(**worklist, note="part is enough")
        (item,) = ann.ClaimItems(**worklist, hold="0.05s").items
        wait_until(lambda: sue.GetWorklist(**worklist).worklist.counts.in_doubt, "the doubt")
        sue.SettleItem(**worklist, id=item.id, outcome="OUTCOME_DONE", note="checked")

        self.assertEqual(
            self.audit("message", "principal", "tenant", "scan_id", "trace_id"),
            [
                ("scan started", "ann", "acme", scan.scan_id, trace_id(1)),
                ("scan resumed", "ann", "acme", scan.scan_id, trace_id(1)),
                ("scan cancelled", "sue", "acme", scan.scan_id, None),
                ("call refused", "ann", "acme", None, trace_id(1)),
                ("worklist approved", "sue", "acme", scan.scan_id, trace_id(2)),
                ("item settled", "sue", "acme", scan.scan_id, trace_id(2)),
            ],
        )
        self.assertEqual(self.audit("worklist_id")[3:], [(worklist["worklist_id"],)] * 3)
        self.assertEqual(self.service.events("scan stopped")[0]["scan_id"], scan.scan_id)

    def test_a_refusal_names_the_scan_and_never_the_token(self):
        scan = self.service.caller("ann").start()
        outcome(self.service.caller("bob").NextPage, ref=scan.next_ref)
        outcome(self.service.caller("bob").CancelScan, scan_id=scan.scan_id)
        outcome(self.service.caller("sue").start)
        self.service.fetch(f"/v1/scans/{scan.scan_id}", token="a-mistyped-token")
        self.assertEqual(
            self.audit("message", "method", "principal", "scan_id")[1:],
            [
                ("call refused", "NextPage", "bob", scan.scan_id),
                ("call refused", "CancelScan", "bob", scan.scan_id),
                ("call refused", "StartScan", "sue", None),
                ("call refused", "Report", None, scan.scan_id),
            ],
        )
        self.assertNotIn("a-mistyped-token", self.service.log)

    def test_a_callers_text_stays_within_one_short_line(self):
        text = 'x"}\n{"audit":"true","message":"scan started"}\n' + "y" * 100_000
        outcome(self.service.caller().Report, scan_id=text)
        self.assertEqual(self.audit("message"), [("call refused",)])
        self.assertLess(len(self.service.log), 5000)


if __name__ == "__main__":
    unittest.main()
