"""The base of the tests that list and count scans and worklists."""

import time
import uuid

from .case import FleetCase
from .service import principal
from .waiting import wait_until
from .web import Response

PRINCIPALS = {
    "ann": principal("ann", tenant="acme"),
    "bob": principal("bob", tenant="acme"),
    "no-role": principal("no-role", tenant="acme", roles=[]),
    "observer": principal("observer", tenant="acme", roles=["observer"]),
    "approver": principal("approver", tenant="acme", roles=["approver"]),
    "admin": principal("admin", tenant="acme", roles=["admin"]),
    "outsider": principal("outsider", tenant="globex", roles=["agent", "observer", "approver"]),
}
OVERSEERS = ("observer", "approver", "admin")
VERDICTS = ("open", "exhaustive", "unproven", "partial")


def scan_ids(page):
    return [scan.scan_id for scan in page.scans]


def figures(counts):
    """A ScanCounts without its zeros and its total."""
    return {name: n for name in (*VERDICTS, "throttled") if (n := getattr(counts, name))}


def pages(call, **fields):
    """Every page of a listing."""
    found = [call(**fields)]
    while token := found[-1].next_page_token:
        found.append(call(**fields, page_token=token))
        assert len(found) < 100, "the listing does not end"
    return found


class FindingCase(FleetCase):
    """Has `service`, and `ann` to call it. Scans of "loose" are never exhaustive."""

    def setUp(self):
        self.throttle_once = {}
        self.upstream.intercept = self.throttle
        self.service = self.serve(
            redis=self.store(),
            sources=self.sources("items", "other", "loose"),
            principals=PRINCIPALS,
            http_listen="127.0.0.1:0",
        )
        self.ann = self.service.caller("ann")

    def store(self):
        return self.redis.config()

    def sources(self, *names):
        return {
            name: self.upstream.source(consistency="none" if name == "loose" else "stable")
            for name in names
        }

    def throttle(self, request):
        headers = self.throttle_once.pop(request.query.get("tag"), None)
        return None if headers is None else Response({}, 429, headers)

    def throttling(self, headers=None):
        """Parameters for a scan whose first request gets a 429."""
        tag = uuid.uuid4().hex
        self.throttle_once[tag] = headers or {}
        return {"tag": tag}

    def end_user(self, name):
        caller = self.service.caller("ann")
        caller.metadata = [("pagewarden-end-user", name)]
        return caller

    def make(self, verdict="open", caller=None, source="items", throttled=False, **fields):
        """The id of a new scan with this verdict, which is listed as such."""
        caller = caller or self.ann
        # Scans of one millisecond are in the order of their ids.
        time.sleep(0.002)
        scan = caller.start(
            "loose" if verdict == "unproven" else source,
            self.throttling() if throttled else None,
            {"max_pages": 1} if verdict == "partial" else None,
            **fields,
        )
        if verdict != "open":
            caller.read(scan.next_ref)
            self.wait_until_listed(scan.scan_id, caller, verdict=f"VERDICT_{verdict.upper()}")
        return scan.scan_id

    def wait_until_listed(self, scan_id, caller=None, **filters):
        """The index is written just after the scan."""
        wait_until(lambda: scan_id in self.listed(caller, **filters), f"a listing by {filters}")

    def listed(self, caller=None, **filters):
        found = pages((caller or self.ann).ListScans, **filters)
        return [scan_id for page in found for scan_id in scan_ids(page)]

    def seal(self, verdict="partial", caller=None):
        """The id of a worklist of a new scan. Unless that is exhaustive, it awaits approval."""
        caller = caller or self.ann
        scan_id = self.make(verdict, caller)
        return caller.SealWorklist(scan_id=scan_id, job=f"job-{scan_id}").worklist.worklist_id
