"""A replica remembers secret files and OAuth2 tokens, but never past their change."""

import os
import time
import unittest

from harness.case import FleetCase
from harness.redis_proxy import RedisProxy
from harness.token_server import TokenServer
from harness.upstream import Upstream, position
from harness.waiting import sleep_until

SETTLED = 2.1  # Seconds after which a file's contents are remembered.
RECHECK = 0.005  # Seconds for which a token is used without a look at Redis.


class SecretFiles(FleetCase):
    def test_the_very_next_request_has_the_new_secret_however_the_file_changed(self):
        def overwrite(path):
            before = path.stat()
            path.write_text("new")
            os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

        def relink(path):  # As Kubernetes does.
            (self.folder / "link").symlink_to(self.folder / "later")
            (self.folder / "link").replace(path)

        changes = {
            "replaced": lambda path: self.file(path.name, "new"),
            "overwritten": overwrite,
            "relinked": relink,
            "removed": lambda path: path.unlink(),
        }
        paths = {name: self.file(name, "old") for name in changes}
        self.file("later", "new")
        written = time.time()
        sources = {
            name: self.upstream.source(auth={"bearer": {"file": path}})
            for name, path in paths.items()
        }
        caller = self.serve(sources=sources).caller()
        sleep_until(written + SETTLED)
        for name, change in changes.items():
            with self.subTest(name):
                first = caller.NextPage(ref=caller.start(name, {"tag": name}).next_ref)
                change(self.folder / name)
                result = caller.read(first.next_ref)
                bearers = [request.bearer for request in self.upstream.pages(name)]
                if name == "removed":
                    self.assertStopped(result[1].status, "UPSTREAM_DENIED")
                    self.assertEqual(bearers, ["old"])
                else:
                    self.assertWhole(result, before=self.upstream.ids()[:10])
                    self.assertEqual(bearers, ["old", "new", "new"])


class Tokens(FleetCase):
    def setUp(self):
        self.upstream = self.enterContext(Upstream(count=400))
        self.tokens = self.enterContext(TokenServer())
        self.upstream.intercept = self.tokens.guard
        self.client_secret = self.file("client", "old")

    def caller(self, **config):
        oauth = {
            "token_url": f"{self.tokens.url}/token",
            "client_id": "robot",
            "client_secret": {"file": self.client_secret},
            "client_auth": "body",
        }
        sources = {"items": self.upstream.source(auth={"oauth2": oauth})}
        return self.serve(sources=sources, **config).caller()

    def test_redis_is_not_asked_for_the_token_before_each_request(self):
        proxy = self.enterContext(RedisProxy(self.redis.port, delay=0))
        caller, began = self.caller(redis={"url": proxy.url}), time.monotonic()
        self.assertWhole(caller.scan(background=True))
        # The first token takes a few commands. A slow machine only raises the bound.
        most = 10 + (time.monotonic() - began) / RECHECK
        reads = [command for command in proxy.sent if b":token" in command.kind[-1]]
        self.assertTrue(0 < len(reads) <= most, (len(reads), most))

    def test_a_revocation_in_a_fast_scan_costs_one_request(self):
        def revoke_once(request):
            if position(request) == 300 and len(self.tokens.expiries) == 1:
                self.tokens.revoke_access_tokens()
            return self.tokens.guard(request)

        self.upstream.intercept = revoke_once
        ids, last = self.caller().scan(background=True)
        self.assertWhole((ids, last))
        self.assertEqual(self.upstream.positions(), sorted([*range(0, 400, 10), 300]))
        self.assertEqual((last.status.progress.requests, len(self.tokens.requests)), (41, 2))

    def test_a_replica_takes_the_token_that_another_has_renewed(self):
        first, second = self.caller(), self.caller()
        self.assertWhole(first.scan())
        self.tokens.revoke_access_tokens()
        for caller in second, first:
            self.assertWhole(caller.scan())
        self.assertEqual(len(self.tokens.requests), 2)

    def test_many_scans_that_are_refused_together_renew_once(self):
        caller = self.caller()
        gates = [self.upstream.hold(after=200) for _ in range(20)]
        scans = [caller.start(query={"page_size": 200}, background=True) for _ in gates]
        for gate in gates:
            gate.wait_for_request()
        self.tokens.revoke_access_tokens()
        for gate in gates:
            gate.open()
        for scan in scans:
            self.assertWhole(caller.read(scan.next_ref))
        self.assertEqual(len(self.tokens.requests), 2)

    def test_a_new_client_secret_gets_a_new_token_at_once(self):
        caller = self.caller()
        first = caller.NextPage(ref=caller.start().next_ref)
        self.file("client", "new")
        caller.NextPage(ref=first.next_ref)
        self.assertEqual([form["client_secret"] for form in self.tokens.forms()], ["old", "new"])
        bearers = [request.bearer for request in self.upstream.requests]
        self.assertEqual(bearers, list(self.tokens.expiries))


if __name__ == "__main__":
    unittest.main()
