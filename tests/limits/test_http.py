"""The limits of the HTTP listener and of MCP, in docs/http.md and docs/mcp.md."""

import contextlib
import http.client
import json
import socket
import unittest

from support import LimitCase, endless, numbered, page, run_command

# isort: split
from harness.waiting import PATIENCE

START = json.dumps({"query": {"source": "items"}})


def post(path, body):
    headers = "Content-Type: application/json\r\nMCP-Protocol-Version: 2025-11-25\r\n"
    start = f"POST {path} HTTP/1.1\r\nHost: localhost\r\n{headers}"
    return f"{start}Content-Length: {len(body)}\r\n\r\n{body}"


def tool_call(name, **arguments):
    params = {"name": name, "arguments": arguments}
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})


class HttpCase(LimitCase):
    def exchange(self, request):
        """The status and the body that answer a request: a text, or pieces without end."""
        host, port = self.service.events("listening")[-1]["http"].split(":")
        with socket.create_connection((host, port), PATIENCE) as connection:
            # The service may answer and close before it has read everything.
            with contextlib.suppress(ConnectionError):
                for piece in [request] if isinstance(request, str) else request:
                    connection.sendall(piece.encode())
            with http.client.HTTPResponse(connection) as reply:
                reply.begin()
                return reply.status, reply.read().decode()

    def assertAnswers(self, request, status, saying=""):
        answer = self.exchange(request)
        self.assertEqual(answer[0], status, answer[1][:500])
        self.assertRegex(answer[1], saying or ".")

    def tool(self, name, **arguments):
        return json.loads(self.exchange(post("/mcp", tool_call(name, **arguments)))[1])["result"]


class Http(HttpCase):
    def test_many_short_headers(self):
        lines = "X: yyyyyyyyyyyyyyy\r\n" * 5000
        self.assertAnswers(f"GET /v1/sources HTTP/1.1\r\nHost: localhost\r\n{lines}\r\n", 413)

    def test_number_of_query_parameters(self):
        scan_id = self.caller.start().scan_id

        def of_count(count):
            query = "&".join(["ids=1"] * count)
            return f"GET /v1/scans/{scan_id}/records?{query} HTTP/1.1\r\nHost: localhost\r\n\r\n"

        # No route takes 200, so at the limit the refusal is the RPC's own.
        self.assertAnswers(of_count(200), 400, "ids.*100")
        self.assertAnswers(of_count(201), 400, "200.*parameters|parameters.*200")

    def test_size_of_the_body(self):
        for path, body in ("/v1/scans", START), ("/mcp", tool_call("list_sources")):
            self.assertAnswers(post(path, body.ljust(4_000_000)), 200)
            self.assertAnswers(post(path, body.ljust(4_000_001)), 413, "4 MB|4,?000,?000")

    def test_endless_requests(self):
        start = "POST /v1/scans HTTP/1.1\r\nHost: localhost\r\n"
        chunked = f"{start}Transfer-Encoding: chunked\r\n\r\n"
        for name, beginning, piece in [
            ("path", "GET /", "x"),
            ("headers", start, "X: y\r\n"),
            ("body", chunked, f"100\r\n{' ' * 256}\r\n"),
            ("chunk extension", f"{chunked}1;", "x"),
            ("trailers", f"{chunked}0\r\n", "X: y\r\n"),
        ]:
            with self.subTest(name):
                self.assertAnswers(endless(beginning, piece * 1000), 413, "limit")

    def test_deep_nesting(self):
        deep = '{"any_of":[' * 100_000 + "]}" * 100_000
        request = post("/v1/scans", f'{{"query":{{"source":"items","where":[{deep}]}}}}')
        self.assertAnswers(request, 400, "nest|deep")
        call = tool_call("start_scan", source="items", where=["DEEP"]).replace('"DEEP"', deep)
        self.assertAnswers(post("/mcp", call), 400, "nest|deep")


class Mcp(HttpCase):
    def test_range_of_max_reply_bytes(self):
        for size, refused in (3999, True), (4000, False), (7_000_000, False), (7_000_001, True):
            result = self.tool("list_sources", max_reply_bytes=size)
            self.assertEqual(result.get("isError", False), refused, result)
            self.assertEqual("max_reply_bytes" in result["content"][0]["text"], refused)

    def test_a_reply_keeps_to_its_size(self):
        ref = self.stopped_scan(page(numbered(4000, padding="x" * 1000))).first_ref
        for asked, most in ({}, 20_000), *(({"max_reply_bytes": n}, n) for n in (4000, 7_000_000)):
            result = self.tool("next_page", ref=ref, **asked)
            self.assertLessEqual(len(json.dumps(result, separators=",:")), most)
            self.assertTrue(result["structuredContent"]["records"])
            self.assertIn("next_ref", result["structuredContent"])

    def test_a_record_too_large_for_a_reply_is_cut_and_can_be_read(self):
        records = numbered(1, padding="x" * 2_999_900)
        report = self.stopped_scan(page(records))
        result = self.tool("next_page", ref=report.first_ref)
        self.assertEqual(result["structuredContent"]["cut_ids"], ["0"])
        self.assertLessEqual(len(json.dumps(result)), 20_000)
        whole = self.tool(
            "get_records", scan_id=report.scan_id, ids=["0"], max_reply_bytes=7_000_000
        )
        self.assertTrue(whole["structuredContent"]["records"] == records)

    def test_a_huge_line_on_stdio_is_refused_and_the_next_is_served(self):
        ping = json.dumps({"jsonrpc": "2.0", "id": 2, "method": "ping"})
        lines = f"{tool_call('list_sources', page_token='x' * 20_000_000)}\n{ping}\n"
        result = run_command("mcp", "--server", self.service.address, stdin=lines)
        refusal, answer = sorted(
            map(json.loads, result.stdout.splitlines()), key=lambda m: "result" in m
        )
        self.assertIn("error", refusal)
        self.assertEqual((answer["id"], result.returncode), (2, 0))


if __name__ == "__main__":
    unittest.main()
