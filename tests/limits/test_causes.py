"""Limits that are set inside a library, where a refusal most easily loses its cause."""

import json
import tempfile
import unittest

from support import (
    LimitCase,
    RawUpstream,
    endless,
    numbered,
    padded,
    page,
    response,
    run_command,
)

# isort: split
from harness.caller import outcome
from harness.issuer import issuer_config, key_set
from harness.service import Secret
from test_callers import KEY, token_of_size
from test_configuration import with_body
from test_http import HttpCase, tool_call


class Callers(LimitCase):
    def serve_issuer(self, answer):
        self.upstream.answer = lambda _: answer()
        issuers = {"idp": issuer_config(jwks_url=f"{self.upstream.url}/keys")}
        robot = {"jwt": {"issuer": "idp", "subject": "robot"}}
        return self.serve(issuers=issuers, principals={"robot": robot})

    def test_size_of_a_jwt(self):
        with self.serve_issuer(lambda: response(key_set(KEY))) as service:
            for size, verdict in (16_383, "OK"), (16_385, "UNAUTHENTICATED"):
                caller = service.caller(token=token_of_size(size))
                self.assertEqual(outcome(caller.ListSources), verdict)

    def test_the_log_says_that_a_key_set_is_too_large(self):
        with self.serve_issuer(lambda: response(padded(1_000_001, **key_set(KEY)))) as service:
            outcome(service.caller(token=KEY.token()).ListSources)
            error = service.events("cannot read an issuer's keys")[0]["error"]
            self.assertRegex(error, "large|1 MB|1,?000,?000")


class Replies(LimitCase):
    @classmethod
    def sources(cls):
        return {"versioned": {"version": "/version"}}

    def test_an_excerpt_is_cut(self):
        report = self.assertStops(response("no " * 1000, 400), "UPSTREAM_REJECTED")
        excerpt = self.caller.ReadJournal(scan_id=report.scan_id).entries[0].excerpt
        self.assertIn(len(excerpt.encode()), range(900, 1001))

    def test_the_bytes_of_a_page_of_items(self):
        records = [{"id": f"{n:02048}", "version": "1" * 2048} for n in range(1000)]
        scan_id = self.stopped_scan(page(records), "versioned").scan_id
        worklist = self.caller.SealWorklist(scan_id=scan_id, job="large").worklist
        listing = {"worklist_id": worklist.worklist_id, "page_size": 1000}
        first = self.caller.ListItems(**listing)
        self.assertIn(sum(item.ByteSize() for item in first.items), range(2_900_000, 3_000_001))
        rest = self.caller.ListItems(page_token=first.next_page_token, **listing)
        self.assertEqual([i.id for i in [*first.items, *rest.items]], [r["id"] for r in records])


class Http(HttpCase):
    def test_size_of_the_headers(self):
        def of_size(size):
            start = "GET /v1/sources HTTP/1.1\r\nHost: localhost\r\nX: "
            return start.ljust(size - 4, "x") + "\r\n\r\n"

        self.assertAnswers(of_size(64_000), 200)
        for size in 65_537, 66_000, 70_000:
            with self.subTest(size):
                self.assertAnswers(of_size(size), 413, "64 KB of headers")

    def test_a_huge_line_on_stdio_is_called_too_long(self):
        line = tool_call("list_sources", page_token="x" * 4_000_000)
        result = run_command("mcp", "--server", self.service.address, stdin=f"{line}\n")
        self.assertRegex(json.loads(result.stdout)["error"]["message"], "4 MB|4,?000,?000")


class Upstream(LimitCase):
    @classmethod
    def sources(cls):
        client = {"client_id": "robot", "client_secret": Secret("secret")}
        return {
            "oauth": {"auth": {"oauth2": client | {"token_url": f"{cls.upstream.url}/token"}}},
            "snapshot": {"consistency": "snapshot", "snapshot": {"from": "/snapshot"}},
        }

    def test_an_endless_header_line_is_named(self):
        def answer(_):
            return endless(b"HTTP/1.1 200 OK\r\nX: ", b"y" * 1000)

        self.assertStops(answer, "UPSTREAM_UNAVAILABLE", "header")

    def test_a_full_page_of_the_smallest_values(self):
        values = "0," * 7_999_900
        dense = response(f'{{"data":[{{"id":1}}],"next":null,"other":[{values}0]}}')
        self.assertStops(dense, "PAGE_TOO_LARGE", "2 million values")

    def test_a_long_snapshot_name_is_named(self):
        answer = page(numbered(1), snapshot="x" * 65_537)
        self.assertStops(answer, "SNAPSHOT_UNAVAILABLE", "65,?536", "snapshot")

    def test_a_large_token_response_is_named(self):
        answer = response(padded(1_000_001, access_token="token"))
        self.assertStops(answer, "UPSTREAM_UNAVAILABLE", "large|1 MB|1,?000,?000", "oauth")


class Files(unittest.TestCase):
    def run_on(self, text, *command):
        with tempfile.NamedTemporaryFile("w") as file:
            file.write(text)
            file.flush()
            return run_command(*command, file.name)

    def test_very_deep_nesting_is_named(self):
        deep = with_body("[" * 100_000 + "]" * 100_000)
        for command in ["check", "--config"], ["import"]:
            with self.subTest(command[0]):
                self.assertRegex(self.run_on(deep, *command).stderr, "nest|deep")

    def test_a_full_file_of_the_smallest_values(self):
        result = self.run_on(with_body(f"[{'0,' * 4_999_000}0]"), "check", "--config")
        self.assertEqual(result.returncode, 2, result.stderr)
        self.assertIn("a million lines and commas", result.stderr)

    def test_probe_names_too_many_redirects(self):
        with RawUpstream() as upstream:
            upstream.answer = lambda path: response("", 307, Location=f"{path}x")
            self.assertRegex(run_command("probe", f"{upstream.url}/items").stderr, "redirect")


if __name__ == "__main__":
    unittest.main()
