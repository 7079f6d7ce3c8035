"""Bodies that are not one JSON document: XML, JSON Lines, CSV, and an MCP server's replies."""

import json
import unittest

import apis
from apis import IDS, RECORDS, ApiCase, Response

MARK = b"\xef\xbb\xbf"


class FormatCase(ApiCase):
    """Serves `bodies` as pages that Link headers join."""

    format = None
    records = ""

    def source(self, answer):
        return {"url": self.api(answer).url, "format": self.format, "records": self.records}

    def scan_bodies(self, *bodies, **overrides):
        def answer(request):
            index = apis.number(request, "part", 0)
            headers = {"Content-Type": "text/plain"}
            if index + 1 < len(bodies):
                headers["Link"] = f'<{apis.url_with(request, part=index + 1)}>; rel="next"'
            return Response(bodies[index], headers=headers)

        return self.scan_source(self.source(answer) | {"pagination": {"style": "link"}} | overrides)

    def assertRecords(self, body, records, **overrides):
        scan = self.scan_bodies(body, **overrides)
        self.assertEqual((scan.code, scan.records), (0, records), scan.report["text"])

    def assertInvalid(self, good, *bad):
        """Each bad second page stops the scan, and adds nothing to the first page's record."""
        for body in bad:
            with self.subTest(body[:60]):
                scan = self.scan_bodies(good, body)
                self.assertPartial(scan, "INVALID_PAGE")
                self.assertEqual(scan.values("id"), ["1"])


class Xml(FormatCase):
    format = "xml"
    records = "/list/item"

    def test_cursor_and_flag(self):
        def answer(request):
            page, following = apis.window(request, apis.position(request, "cursor"), cap=68)
            items = "".join(f"<item><id>{record['id']}</id></item>" for record in page)
            more = f"<more>true</more><next>{apis.token(following)}</next>"
            end = more if following else "<more>false</more>"
            body = f'<list xmlns="urn:shop"><total>{len(IDS)}</total>{items}{end}</list>'
            return Response(body.encode(), headers={"Content-Type": "application/xml"})

        pagination = {"style": "cursor", "next": "/list/next", "to": "cursor"}
        source = self.source(answer) | {
            # The last page then has one record.
            "page_size": {"to": "limit", "max": 68},
            "pagination": pagination | {"has_more": "/list/more", "total": "/list/total"},
        }
        self.assertReadWhole(self.scan_source(source), IDS, "id")

    def test_text(self):
        body = """<?xml version="1.0" encoding="UTF-8"?>\r\n<!-- a comment -->\r\n<list>\r\n
            <item><id>007</id><a>&lt;&amp;&#233;&#x1F600;"\\</a><b><![CDATA[<x>&]]></b></item>
            <item><id> 8 </id><owner><name>é</name></owner><tag>x</tag><tag>y</tag></item>
            </list>"""
        records = [
            {"id": "007", "a": '<&é😀"\\', "b": "<x>&"},
            {"id": " 8 ", "owner": {"name": "é"}, "tag": ["x", "y"]},
        ]
        self.assertRecords(MARK + body.encode(), records)

    def test_space_between_two_sections(self):
        body = b"<list><item><id><![CDATA[a]]> <![CDATA[b]]></id></item></list>\n"
        self.assertRecords(body, [{"id": "a b"}])

    def test_no_records(self):
        self.assertRecords(b"<list><total>0</total></list>", [], records_optional=True)

    def test_invalid(self):
        self.assertInvalid(
            b"<list><item><id>1</id></item></list>",
            b"<list><item><id>2</id></item>",
            b"<list><item><id>2</id></item><item><id>3",
            b"<list><item><id>2</item></id></list>",
            b"<list><item><id>2</id></item></list><list><item><id>3</id></item></list>",
            b"<list><item><id>2</id></item></list>Fatal error: out of memory",
            b"<list><item><id>\xff</id></item></list>",
            b"<html><body>Sign in</body></html>",
            b'{"list": {"item": [{"id": 2}]}}',
            b"<list>" + b"<item>" * 50_000 + b"</item>" * 50_000 + b"</list>",
            b"",
        )

    def test_another_root_is_not_an_empty_page(self):
        scan = self.scan_bodies(b"<html><body>Sign in</body></html>", records_optional=True)
        self.assertPartial(scan, "INVALID_PAGE")

    def test_external_entity_is_not_read(self):
        path = self.file("private.txt", "private text")
        body = f"""<!DOCTYPE list [<!ENTITY x SYSTEM "file://{path}">]>
            <list><item><id>1</id><name>&x;</name></item></list>"""
        scan = self.scan_bodies(body.encode())
        self.assertNotIn("private text", json.dumps([scan.records, scan.report]))


class JsonLines(FormatCase):
    format = "jsonl"

    def test_pages(self):
        lines = [json.dumps(record).encode() + b"\n" for record in RECORDS]
        scan = self.scan_bodies(b"".join(lines[:100]), b"".join(lines[100:]))
        self.assertReadWhole(scan, IDS, "id")

    def test_mark_crlf_blank_lines_and_no_last_newline(self):
        body = MARK + b'{"id": 1, "a": "x\\ny"}\r\n\r\n{"id": 9007199254740993}'
        self.assertRecords(body, [{"id": 1, "a": "x\ny"}, {"id": 9007199254740993}])

    def test_empty_body(self):
        self.assertRecords(b"", [])

    def test_invalid(self):
        self.assertInvalid(
            b'{"id": 1}\n',
            b'{"id": 2}\n{"id": 3',
            b'{"id": 2}\nnot json\n{"id": 3}\n',
            b'{"id": 2}, {"id": 3}\n',
            b'{"id": 2, "a": [1\n2]}\n',
            b'{"id": "\xff"}\n',
        )


class Csv(FormatCase):
    format = "csv"

    def test_each_page_has_a_header(self):
        scan = self.scan_bodies(b"id,name\n1,a\n2,b\n", b"name,id\nc,3\n")
        self.assertReadWhole(scan, [1, 2, 3], "id")

    def test_mark_crlf_and_quotes(self):
        body = MARK + 'id,"a,b"\r\n007,"x ""y"",\r\nz"\r\n2,\r\n3, é\\ '.encode()
        values = {"007": 'x "y",\r\nz', "2": "", "3": " é\\ "}
        self.assertRecords(body, [{"id": key, "a,b": value} for key, value in values.items()])

    def test_header_alone(self):
        self.assertRecords(b"id,name\r\n", [])

    def test_invalid(self):
        self.assertInvalid(
            b"id,name\n1,a\n",
            b"id,name\n2,b\n3",
            b"id,name\n2,b,c\n",
            b'id,name\n2,"never closed\n3,c\n',
            b'id,name\n2,"b"c\n',
            b"id,id\n2,3\n",
            b"key,name\n2,b\n",
            b"id,name\n2,\xff\n",
        )


class McpTool(ApiCase):
    def setUp(self):
        super().setUp()
        self.use_events = False
        self.second_page = None
        self.server = self.api(self.answer)

    def answer(self, request):
        if request.method == "DELETE":
            return Response(b"")
        call = json.loads(request.body)
        if call["method"] == "initialize":
            result = {
                "protocolVersion": "2025-06-18",
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "shop", "version": "1"},
            }
            return self.reply(call, {"result": result}, {"Mcp-Session-Id": "session-1"})
        if request.headers["Mcp-Session-Id"] != "session-1":
            return Response({}, 400)
        if "id" not in call:
            return Response(b"", 202)
        start = int(call["params"].get("arguments", {}).get("cursor", "at-0").removeprefix("at-"))
        if start and self.second_page:
            return self.reply(call, self.second_page)
        content = {"items": RECORDS[start : start + 50]}
        if start + 50 < len(RECORDS):
            content["nextCursor"] = f"at-{start + 50}"
        return self.reply(call, {"result": {"content": [], "structuredContent": content}})

    def reply(self, call, fields, headers=()):
        message = {"jsonrpc": "2.0", "id": call["id"], **fields}
        if not self.use_events:
            return Response(message, headers=dict(headers))
        notice = {"jsonrpc": "2.0", "method": "notifications/message", "params": {"data": "wait"}}
        lines = [": a comment", "", "id: 1", "data:", "", f"data: {json.dumps(notice)}", ""]
        lines += ["event: message"]
        lines += [f"data: {line}" for line in json.dumps(message, indent=1).splitlines()]
        body = "\r\n".join([*lines, "", ""]).encode()
        return Response(body, headers={"Content-Type": "text/event-stream", **dict(headers)})

    def scan(self, **overrides):
        source = {"preset": "mcp-tool", "url": self.server.url, "tool": "find"}
        return self.scan_source(source | overrides)

    def test_text_that_is_not_json_is_not_an_empty_page(self):
        self.second_page = {"result": {"content": [{"type": "text", "text": '{"items":[{"i'}]}}
        self.assertPartial(self.scan(records_optional=True), "INVALID_PAGE")

    def test_handshake_pages_and_farewell(self):
        self.assertReadWhole(self.scan(), IDS, "id")
        *posts, last = self.server.requests
        calls = [json.loads(request.body) for request in posts]
        methods = ["initialize", "notifications/initialized", *["tools/call"] * 3]
        self.assertEqual([call["method"] for call in calls], methods)
        self.assertEqual({call["params"]["name"] for call in calls[2:]}, {"find"})
        self.assertEqual((last.method, last.headers["Mcp-Session-Id"]), ("DELETE", "session-1"))
        for request in posts[2:]:
            self.assertEqual(request.headers["MCP-Protocol-Version"], "2025-06-18")
            self.assertIn("text/event-stream", request.headers["Accept"])

    def test_each_request_of_a_session_has_its_own_id(self):
        self.scan()
        calls = [json.loads(request.body) for request in self.server.requests if request.body]
        ids = [call["id"] for call in calls if "id" in call]
        self.assertEqual(len(set(ids)), len(ids), ids)

    def test_reply_among_other_events(self):
        self.use_events = True
        self.assertReadWhole(self.scan(), IDS, "id")

    def test_failure_is_not_the_end(self):
        failed = {"isError": True, "content": [], "structuredContent": {"items": []}}
        for name, self.second_page in {
            "protocol error": {"error": {"code": -32602, "message": "Invalid cursor"}},
            "tool error": {"result": failed},
            "text only": {"result": {"content": [{"type": "text", "text": "Try later"}]}},
        }.items():
            with self.subTest(name):
                scan = self.scan()
                self.assertEqual((scan.code, len(scan.records)), (3, 50), scan.report["text"])


if __name__ == "__main__":
    unittest.main()
