"""Upstream OAuth2: getting, sharing, renewing and keeping tokens."""

import base64
import unittest

from harness.case import FleetCase
from harness.service import key
from harness.token_server import FIRST_REFRESH_TOKEN, TokenServer
from harness.upstream import position
from harness.waiting import sleep_until, wait_until
from harness.web import Response

CLIENT_SECRET = "client-secret-value"


class OAuthCase(FleetCase):
    def setUp(self):
        self.tokens = self.enterContext(TokenServer())
        self.upstream.intercept = self.tokens.guard
        self.oauth = {
            "token_url": f"{self.tokens.url}/token",
            "client_id": "robot",
            "client_secret": {"file": self.file("client", CLIENT_SECRET)},
        }

    def replica(self, **config):
        source = self.upstream.source(auth={"oauth2": self.oauth})
        return self.serve(sources={"items": source}, **config)

    def tokens_sent(self):
        """By their numbers, in order of issue."""
        return [int(r.bearer.removeprefix("access-secret-")) for r in self.upstream.requests]


class ClientCredentials(OAuthCase):
    def test_one_token_serves_every_page_and_replica(self):
        self.oauth["scope"] = ["read", "list"]
        for _ in range(2):
            self.assertWhole(self.replica().caller().scan())
        self.assertEqual(self.tokens_sent(), [1] * 6)
        grant = {"grant_type": "client_credentials", "scope": "read list"}
        self.assertEqual(self.tokens.forms(), [grant])
        basic = base64.b64encode(f"robot:{CLIENT_SECRET}".encode()).decode()
        self.assertEqual(self.tokens.requests[0].headers["Authorization"], f"Basic {basic}")

    def test_the_client_can_identify_itself_in_the_body(self):
        self.oauth["client_auth"] = "body"
        self.assertWhole(self.replica().caller().scan())
        form = self.tokens.forms()[0]
        self.assertEqual((form["client_id"], form["client_secret"]), ("robot", CLIENT_SECRET))
        self.assertNotIn("Authorization", self.tokens.requests[0].headers)

    def test_a_token_is_renewed_before_it_expires(self):
        self.tokens.lifetime = 3
        caller = self.replica().caller()
        first = caller.NextPage(ref=caller.start().next_ref)
        self.tokens.lifetime = 3600
        sleep_until(self.tokens.expiries["access-secret-1"] - 0.5)
        self.assertWhole(caller.read(first.next_ref), before=self.upstream.ids()[:10])
        self.assertEqual(self.tokens_sent(), [1, 2, 2])

    def test_a_401_renews_the_token_and_repeats_the_page(self):
        gate = self.upstream.hold(after=10)
        caller = self.replica().caller()
        scan = caller.start(background=True)
        gate.wait_for_request()
        self.tokens.revoke_access_tokens()
        gate.open()
        self.assertWhole(caller.read(scan.next_ref))
        self.assertEqual(self.upstream.positions(), [0, 10, 10, 20])
        self.assertEqual(self.tokens_sent(), [1, 1, 2, 2])

    def test_a_second_401_for_the_page_stops_the_scan(self):
        self.upstream.intercept = lambda request: Response({}, 401) if position(request) else None
        self.assertStopped(self.replica().caller().scan()[1].status, "UPSTREAM_DENIED")
        self.assertEqual(self.tokens_sent(), [1, 1, 2])
        self.assertEqual(len(self.tokens.requests), 2)

    def test_a_failing_token_endpoint_stops_the_scan_before_any_request(self):
        service = self.replica()
        caller = service.caller()
        scan = caller.start()
        body = {"error": "invalid_client", "error_description": f"{CLIENT_SECRET} is wrong"}
        self.tokens.failure = Response(body, 401)
        status = caller.read(scan.next_ref)[1].status
        self.assertStopped(status, "UPSTREAM_DENIED")
        self.assertIn("invalid_client", status.stop.detail)
        self.assertNotIn(CLIENT_SECRET, f"{status}{service.log}")
        self.assertEqual(self.upstream.requests, [])

        def completes():
            caller.ResumeScan(scan_id=scan.scan_id)
            return caller.read(scan.next_ref)[1].status.exhaustive

        self.tokens.failure = None
        wait_until(completes, "the scan to complete")
        self.assertEqual(self.upstream.positions(), [0, 10, 20])

    def test_a_token_endpoint_that_is_down_is_not_a_denial(self):
        self.tokens.failure = Response({}, 503)
        self.assertStopped(self.replica().caller().scan()[1].status, "UPSTREAM_UNAVAILABLE")

    def test_a_redirect_from_the_token_endpoint_does_not_carry_the_secret_away(self):
        self.tokens.failure = Response({}, 307, {"Location": f"{self.upstream.url}/items"})
        self.assertStopped(self.replica().caller().scan()[1].status, "UPSTREAM_DENIED")
        self.assertEqual(self.upstream.requests, [])


class RefreshTokens(OAuthCase):
    def setUp(self):
        super().setUp()
        self.oauth["refresh_token"] = {"file": self.file("refresh", FIRST_REFRESH_TOKEN)}

    def assertRenews(self, service):
        """A scan that needs a new token gets it with the newest refresh token."""
        self.tokens.revoke_access_tokens()
        self.assertWhole(service.caller().scan())
        self.assertEqual(self.tokens.reused, [])

    def test_racing_replicas_refresh_one_at_a_time(self):
        self.tokens.delay = 0.3  # Long enough for the others to want a token too.
        callers = [self.replica().caller() for _ in range(3)]
        for renewals in (1, 2, 3):
            self.tokens.revoke_access_tokens()
            scans = [(caller, caller.start(background=True)) for caller in callers * 2]
            for caller, scan in scans:
                self.assertWhole(caller.read(scan.next_ref))
            used = [form["refresh_token"] for form in self.tokens.forms()]
            self.assertEqual(used, [f"refresh-secret-{number}" for number in range(renewals)])

    def test_a_replica_that_slept_through_two_renewals_catches_up(self):
        sleeper, busy = self.replica(), self.replica()
        for service in (sleeper, busy, busy, sleeper):
            self.assertRenews(service)

    def test_tokens_are_sealed_in_redis_and_shown_nowhere(self):
        service = self.replica()
        self.assertRenews(service)
        self.upstream.intercept = lambda request: Response({"got": request.bearer}, 401)
        caller = service.caller()
        scan = caller.start()
        replies = [caller.read(scan.next_ref), caller.ReadJournal(scan_id=scan.scan_id)]
        stored = self.redis.everything_written().decode("latin-1")
        self.assertIn(":token", stored)
        for secret in ("access-secret-", "refresh-secret-", CLIENT_SECRET):
            for place in (stored, service.log, str(replies)):
                self.assertNotIn(secret, place)

    def test_a_rotated_token_outlives_the_service_and_redis(self):
        service = self.replica()
        self.assertRenews(service)
        service.kill()
        self.redis.kill()
        self.redis.start()
        service.start()
        self.assertRenews(service)

    def test_a_rotated_token_outlives_its_sealing_key_with_no_scan_between(self):
        service = self.replica(keys=[key(1)])
        self.assertRenews(service)
        (name,) = self.redis.command("KEYS", "*:token*")
        sealed = self.redis.command("GET", name)
        service.reload(keys=[key(2), key(1)])
        wait_until(lambda: self.redis.command("GET", name) != sealed, "the token to be resealed")
        service.stop()
        self.assertRenews(self.replica(keys=[key(2)]))

    def test_a_token_that_rotates_while_redis_is_down_is_not_lost(self):
        service = self.replica()
        answer = self.tokens.answer

        def answer_in_an_outage(request):
            self.redis.kill()
            return answer(request)

        self.tokens.answer = answer_in_an_outage
        with self.assertRefused("STORE_UNAVAILABLE"):
            service.caller().scan()
        wait_until(lambda: self.tokens.expiries, "the rotation")
        self.tokens.answer = answer
        self.redis.start()
        wait_until(lambda: len(service.events("Redis is ready")) > 1, "Redis to be back")
        service.stop()
        # Stands for the time it takes the unreleased lock to run out.
        for lock in self.redis.command("KEYS", "*:renewing"):
            self.redis.command("DEL", lock)
        self.assertRenews(self.replica())

    def test_a_drain_keeps_the_token_that_was_being_rotated(self):
        self.tokens.delay = 3  # Longer than a drain waits for a page.
        service = self.replica()
        service.caller().start(background=True)
        wait_until(lambda: self.tokens.requests, "the refresh")
        service.stop()
        self.tokens.delay = 0
        successor = self.replica()
        self.assertWhole(successor.caller().scan())
        self.assertEqual(self.tokens.reused, [])

    def test_a_new_refresh_token_from_the_operator_replaces_the_stored_one(self):
        service = self.replica()
        self.assertRenews(service)
        self.tokens.refresh_token = "granted-anew"
        self.file("refresh", "granted-anew")
        self.assertRenews(service)


if __name__ == "__main__":
    unittest.main()
