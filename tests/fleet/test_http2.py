"""Upstreams that speak HTTP/2, which libcurl takes whenever TLS offers it."""

import json
import socket
import unittest

from harness.caller import stop_reason
from harness.case import FleetCase
from harness.certificates import Authority
from harness.http2_server import Http2Server

IDS = [str(n) for n in range(200)]
PAGE = json.dumps({"data": [{"id": n, "name": "x" * 200} for n in IDS], "next": None}).encode()
NO_ERROR, INTERNAL_ERROR, CANCEL = 0, 2, 8


class Http2(FleetCase):
    def caller_of(self, answer):
        authority = Authority("ours")
        pair = authority.issue_for_server()
        files = self.file("server.crt", pair.certificate), self.file("server.key", pair.key)
        common = {
            "url": self.enterContext(Http2Server(*files, answer)).url,
            "tls": {"ca_file": self.file("ca.crt", authority.certificate)},
            "retry": {"transient": 0},
        }
        cursor = {"style": "cursor", "next": "/next", "to": "cursor"}
        sources = {
            "items": common | {"records": "/data", "pagination": cursor},
            "rows": common | {"format": "jsonl", "records": "", "pagination": {"style": "link"}},
        }
        return self.serve(sources=sources).caller()

    def test_a_stream_that_is_cut_is_no_page(self):
        cuts = {
            "reset with no error": lambda stream: stream.reset(NO_ERROR),
            "reset with an error": lambda stream: stream.reset(INTERNAL_ERROR),
            "cancelled": lambda stream: stream.reset(CANCEL),
            "a graceful GOAWAY": lambda stream: stream.go_away(),
            "TLS closed": lambda stream: stream.writer.close(),
            "TCP closed": lambda stream: stream.writer.get_extra_info("socket").shutdown(
                socket.SHUT_WR
            ),
        }

        def answer(stream):
            stream.begin()
            stream.write(PAGE[:size])
            cuts[name](stream)

        caller = self.caller_of(answer)
        for name in cuts:
            for size in 0, 500, 30_000:
                with self.subTest(name, size=size):
                    ids, last = caller.scan()
                    self.assertIn(
                        stop_reason(last.status), ("UPSTREAM_UNAVAILABLE", "INVALID_PAGE")
                    )
                    self.assertEqual(ids, [])

    def test_rows_do_not_use_it_even_when_a_connection_is_open(self):
        streams = []

        def answer(stream):
            streams.append(stream)
            stream.begin()
            if len(streams) == 1:
                stream.write(PAGE)
                stream.end()
            else:
                # libcurl would take this for a whole body.
                stream.write(b'{"id": 1}\n')
                stream.reset(NO_ERROR)

        caller = self.caller_of(answer)
        self.assertEqual(caller.scan()[0], IDS)
        self.assertStopped(caller.scan("rows")[1].status, "UPSTREAM_UNAVAILABLE")
        self.assertEqual(len(streams), 1)

    def test_a_crowd_of_interleaved_streams_is_read_whole(self):
        crowd, waiting = 150, []  # More than one multi handle of libcurl is given.

        def answer(stream):
            stream.begin()
            waiting.append(stream)
            if len(waiting) == crowd:
                for part in PAGE[:20_000], PAGE[20_000:]:
                    for each in waiting:
                        each.write(part)
                for each in waiting:
                    each.end()

        caller = self.caller_of(answer)
        for scan in [caller.start(background=True) for _ in range(crowd)]:
            ids, last = caller.read(scan.next_ref)
            self.assertTrue(last.status.exhaustive, last.status)
            self.assertEqual(ids, IDS)


if __name__ == "__main__":
    unittest.main()
