"""The limits on JWTs, key sets and open scans, in docs/api.md."""

import contextlib
import http.client
import unittest

from support import LimitCase, endless, head, padded, response

# isort: split
from harness.caller import outcome
from harness.issuer import SigningKey, issuer_config, key_set
from harness.service import principal

KEY = SigningKey("k")


def token_of_size(size):
    """Base64 skips one length in four, so this is the shortest that has at least that size."""
    padding = (size - len(KEY.token())) * 3 // 4 - 30
    while len(token := KEY.token(exp=4_000_000_000, padding="x" * padding)) < size:
        padding += 1
    return token


class Callers(LimitCase):
    def serve_issuer(self, answer):
        self.upstream.answer = lambda _: answer()
        issuers = {"idp": issuer_config(jwks_url=f"{self.upstream.url}/keys")}
        robot = {"jwt": {"issuer": "idp", "subject": "robot"}}
        return self.serve(issuers=issuers, principals={"robot": robot})

    def test_size_of_a_jwt_over_http(self):
        with self.serve_issuer(lambda: response(key_set(KEY))) as service:
            address = service.events("listening")[-1]["http"]
            for size, status in (16_383, 200), (16_385, 401):
                headers = {"Authorization": f"Bearer {token_of_size(size)}"}
                with contextlib.closing(http.client.HTTPConnection(address)) as connection:
                    connection.request("GET", "/v1/sources", headers=headers)
                    self.assertEqual(connection.getresponse().status, status)

    def test_size_of_a_key_set(self):
        with self.serve_issuer(lambda: response(padded(1_000_000, **key_set(KEY)))) as service:
            self.assertEqual(outcome(service.caller(token=KEY.token()).ListSources), "OK")
        for answer in (
            lambda: response(padded(1_000_001, **key_set(KEY))),
            lambda: endless(head(), b" " * 65_536),
        ):
            with self.serve_issuer(answer) as service:
                with self.assertRefused("UNAUTHENTICATED", "key"):
                    service.caller(token=KEY.token()).ListSources()
                self.assertRegex(service.log, "cannot read an issuer's keys")

    def test_open_scans_as_configured(self):
        with self.serve(principals={"few": principal("few", max_open_scans=2)}) as service:
            caller = service.caller("few")
            caller.start()
            self.assertLimit(2, lambda _: caller.start(), "open", "QUOTA_EXCEEDED")


if __name__ == "__main__":
    unittest.main()
