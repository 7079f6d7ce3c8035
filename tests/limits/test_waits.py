"""The limits that take seconds to reach. They run only with PAGEWARDEN_SLOW_TESTS=1.

Each wait would last for minutes without its limit, which is longer than its caller's patience.
"""

import os
import time
import unittest

from support import endless, head

# isort: split
from harness.issuer import SigningKey, issuer_config
from harness.service import Secret, principal
from test_http import HttpCase


def trickle(_):
    for piece in endless(head(), b" "):
        time.sleep(0.1)
        yield piece


@unittest.skipUnless(os.environ.get("PAGEWARDEN_SLOW_TESTS") == "1", "takes two minutes")
class Waits(HttpCase):
    @classmethod
    def sources(cls):
        client = {"client_id": "robot", "client_secret": Secret("secret")}
        oauth2 = client | {"token_url": f"{cls.upstream.url}/token"}
        return {"oauth": {"auth": {"oauth2": oauth2}, "retry": {"transient": 0, "timeout": "2m"}}}

    def test_next_page_replies_short(self):
        self.upstream.answer = trickle
        scan = self.caller.start()
        reply = self.caller.NextPage(timeout=600, ref=scan.next_ref, max_wait="600s")
        self.assertEqual((len(reply.records), reply.next_ref), (0, scan.next_ref))
        self.assertIn(reply.status.progress.elapsed.seconds, range(49, 60))

    def test_an_mcp_call_replies_short(self):
        self.upstream.answer = trickle
        result = self.tool("start_scan", source="items")["structuredContent"]
        self.assertEqual((result["completion"], result["records"]), ("open", []))
        self.assertIn("next_ref", result)

    def test_a_token_response_that_trickles(self):
        self.assertStops(trickle, "UPSTREAM_UNAVAILABLE", "token.*Timeout", "oauth")

    def test_a_key_set_that_trickles(self):
        self.upstream.answer = trickle
        issuers = {"idp": issuer_config(jwks_url=f"{self.upstream.url}/keys")}
        robot = {"jwt": {"issuer": "idp", "subject": "robot"}}
        with self.serve(issuers=issuers, principals={"robot": robot}) as service:
            with self.assertRefused("UNAUTHENTICATED", "key"):
                service.caller(token=SigningKey("k").token()).ListSources()
            self.assertRegex(service.log, "cannot read an issuer's keys.*Timeout")

    def test_open_scans_by_default(self):
        with self.serve(principals={"busy": principal("busy")}) as service:
            caller = service.caller("busy")
            for _ in range(9999):
                caller.start()
            self.assertLimit(10_000, lambda _: caller.start(), "open", "QUOTA_EXCEEDED")


if __name__ == "__main__":
    unittest.main()
