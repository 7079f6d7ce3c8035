"""Large pages wait for room under `max_memory`, and every scan still ends."""

import contextlib
import http.server
import json
import threading
import unittest
import urllib.parse

from harness.case import FleetCase
from harness.service import check, principal
from harness.waiting import PATIENCE, wait_until

PAGES = 2
RECORDS = 6  # In a page, of 1 MB each.
LISTS = 16  # Their first pages together are more than the cap.
BUDGET = {"max_pages": 999, "max_records": 999, "max_bytes": 2_000_000_000}


def page(number):
    records = [{"id": number * RECORDS + n, "text": "x" * 1_000_000} for n in range(RECORDS)]
    return json.dumps(
        {"data": records, "next": number + 1 if number + 1 < PAGES else None}
    ).encode()


class _Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        query = dict(urllib.parse.parse_qsl(urllib.parse.urlsplit(self.path).query))
        body = memoryview(self.server.pages[int(query.get("cursor", 0))])
        self.server.asked.append(self.path)
        with contextlib.suppress(ConnectionError):
            self.send_response(200)
            # Without a length the service cannot know beforehand how much room a page needs.
            if self.path.startswith("/sized"):
                self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[:-10])
            self.server.may_finish.wait(2 * PATIENCE)
            self.wfile.write(body[-10:])

    def log_message(self, *_):
        pass


class LargePages(http.server.ThreadingHTTPServer):
    """Keeps back the end of every page until `may_finish`, so that all are in flight together."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.pages = [page(number) for number in range(PAGES)]
        self.asked = []
        self.may_finish = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def source(self, name):
        return {
            "url": f"http://127.0.0.1:{self.server_port}/{name}/{{list}}",
            "params": {"list": {}},
            "records": "/data",
            "pagination": {"style": "cursor", "next": "/next", "to": "cursor"},
            "consistency": "stable",
            "concurrency": LISTS,
            "retry": {"timeout": "2m"},
        }

    def __exit__(self, *error):
        self.may_finish.set()
        self.shutdown()
        super().__exit__(*error)


class SmallCap(FleetCase):
    def setUp(self):
        self.large = self.enterContext(LargePages())
        sources = {name: self.large.source(name) for name in ("sized", "unsized")}
        self.service = self.serve(
            max_memory="64MB",
            sources=sources | {"items": self.upstream.source()},
            principals={name: principal(name, tenant=name) for name in ("loud", "quiet")},
        )
        self.caller = self.service.caller("loud")

    def start(self, source, lists=1):
        each = {"each": {"list": {"values": [str(n) for n in range(lists)]}}}
        query = each if lists > 1 else {"params": {"list": "only"}}
        return self.caller.start(source, budget=BUDGET, query=query, background=True)

    def wait_for_requests(self, count):
        wait_until(lambda: len(self.large.asked) >= count, f"{count} requests")

    def assertFinish(self, scans, lists=1):
        self.large.may_finish.set()
        for scan in scans:
            status = self.caller.wait_for_stop(scan.scan_id)
            self.assertTrue(status.exhaustive, status)
            counts = status.progress.requests, status.progress.records_inspected
            self.assertEqual(counts, (lists * PAGES, lists * PAGES * RECORDS))

    def test_scans_of_large_pages_all_finish_and_a_small_one_does_not_wait_for_them(self):
        scans = [self.start(source) for source in ["sized", "unsized"] * (LISTS // 2)]
        self.wait_for_requests(LISTS)
        self.assertWhole(self.service.caller("quiet").scan())
        self.assertFinish(scans)

    def test_a_small_scan_does_not_wait_for_a_page_that_is_larger_than_the_room(self):
        scans = [self.start("sized")]
        self.wait_for_requests(1)
        self.large.pages[0] = page(0).ljust(15_000_000)
        scans.append(self.start("sized"))
        self.wait_for_requests(2)
        self.assertWhole(self.service.caller("quiet").scan())
        self.assertFinish(scans)

    def test_scans_of_many_walks_do_not_wait_for_their_own_pages_or_each_others(self):
        scans = [self.start(source, LISTS) for source in ("sized", "unsized")]
        self.wait_for_requests(LISTS)
        self.assertFinish(scans, LISTS)

    def test_cancelled_scans_give_back_their_room_and_their_place_in_line(self):
        cancelled = [self.start(source) for source in ["sized", "unsized"] * (LISTS // 2)]
        self.wait_for_requests(LISTS)
        last = self.start("sized")
        for scan in cancelled:
            self.caller.CancelScan(scan_id=scan.scan_id)
        self.assertFinish([last])

    def test_a_drain_does_not_wait_for_room(self):
        scans = [self.start("sized") for _ in range(LISTS)]
        self.wait_for_requests(LISTS)
        self.service.stop()
        self.large.may_finish.set()
        self.service.start()
        caller = self.service.caller("loud")
        for scan in scans:
            self.assertTrue(caller.wait_for_stop(scan.scan_id).exhaustive)


class Setting(FleetCase):
    def test_a_cap_too_small_for_a_page_is_refused(self):
        sources = {"items": self.upstream.source()}
        self.assertEqual(check(max_memory="64MB", sources=sources).returncode, 0)
        result = check(max_memory="63MB", sources=sources)
        self.assertNotEqual(result.returncode, 0)
        self.assertRegex(result.stderr, "max_memory.*at least 64MB")


if __name__ == "__main__":
    unittest.main()
