"""Who gets in: static tokens, the TLS listener and client certificates."""

import http.client
import ssl
import time
import unittest

from cryptography import x509
from harness.caller import outcome
from harness.case import FleetCase
from harness.certificates import Authority
from harness.service import Secret, check, principal, token_of
from harness.waiting import sleep_until, wait_until


class StaticTokens(FleetCase):
    def test_only_the_exact_token_as_a_bearer_is_accepted(self):
        caller = self.serve(principals={"ann": principal("ann")}).caller()
        token = token_of("ann")
        wrong = [
            None,
            token,
            f"Basic {token}",
            "Bearer",
            f"Bearer {token[:-1]}",
            f"Bearer {token}x",
        ]
        for caller.authorization in wrong:
            with self.subTest(caller.authorization), self.assertRefused("UNAUTHENTICATED"):
                caller.start(background=True)
        self.assertEqual(self.upstream.requests, [])
        for caller.authorization in (f"Bearer {token}", f"bearer {token}"):
            self.assertWhole(caller.scan())

    def test_a_token_reaches_neither_upstream_nor_redis_nor_the_log(self):
        service = self.serve(principals={"ann": principal("ann")})
        service.caller("ann").scan()
        outcome(service.caller(token=token_of("ann") + "-mistyped").ListSources)
        self.assertEqual({request.bearer for request in self.upstream.requests}, {""})
        self.assertNotIn(token_of("ann"), service.log)
        self.assertNotIn(token_of("ann").encode(), self.redis.everything_written())

    def test_a_new_token_in_the_file_replaces_the_old_and_keeps_the_scans(self):
        path = self.file("token", "the-first-token-of-ann\n")
        service = self.serve(principals={"ann": {"token": {"file": path}}})
        old = service.caller(token="the-first-token-of-ann")
        new = service.caller(token="the-second-token-of-ann")
        scan = old.start()
        self.file("token", "the-second-token-of-ann\n")
        wait_until(lambda: outcome(new.ListSources) == "OK", "the new token")
        self.assertEqual(outcome(old.NextPage, ref=scan.next_ref), "UNAUTHENTICATED")
        self.assertWhole(new.read(scan.next_ref))

    def test_health_needs_no_token(self):
        caller = self.serve(principals={"ann": principal("ann")}).caller()
        for name in ("", "liveness", "pagewarden.v1.ScanService", "pagewarden.v1.WorklistService"):
            self.assertTrue(caller.is_serving(name), name)


class Listener(FleetCase):
    def setUp(self):
        self.authority = Authority("ours")

    def listener(self, authority):
        pair = authority.issue_for_server()
        return {
            "cert_file": self.file("server.crt", pair.certificate),
            "key_file": self.file("server.key", pair.key),
        }

    def serve_mutual(self, **more):
        tls = self.listener(self.authority)
        tls["client_ca_file"] = self.file("clients.crt", self.authority.certificate)
        principals = {
            "by-name": {"certificate": "robot"},
            "by-uri": {"certificate": "spiffe://fleet.test/robot"},
            "ann": principal("ann"),
        }
        return self.serve(tls=tls, principals=principals, **more)

    def presenting(self, service, pair, name=None):
        return service.caller(name, tls=self.authority.trusted_by(pair))

    def test_a_tls_listener_serves_no_plain_text(self):
        service = self.serve(tls=self.listener(self.authority))
        self.assertEqual(outcome(service.caller().ListSources), "UNAVAILABLE")
        self.assertWhole(service.caller(tls=self.authority.trusted_by()).scan())

    def test_a_new_certificate_is_served_without_a_restart(self):
        service = self.serve(tls=self.listener(self.authority))
        connected = service.caller(tls=self.authority.trusted_by())
        scan = connected.start()
        successor = Authority("successor")
        self.listener(successor)

        def is_trusted_by(authority):
            return outcome(service.caller(tls=authority.trusted_by()).ListSources) == "OK"

        wait_until(lambda: is_trusted_by(successor), "the new certificate")
        self.assertFalse(is_trusted_by(self.authority))
        self.assertWhole(connected.read(scan.next_ref))

    def test_a_certificate_names_its_principal_by_common_name_or_uri(self):
        service = self.serve_mutual()
        uri = x509.UniformResourceIdentifier("spiffe://fleet.test/robot")
        by_name = self.presenting(service, self.authority.issue("robot"))
        # Its common name does not count, since it has an alternative name.
        by_uri = self.presenting(service, self.authority.issue("robot", [uri]))
        for owner, other in ((by_name, by_uri), (by_uri, by_name)):
            scan = owner.start()
            self.assertEqual(outcome(other.Report, scan_id=scan.scan_id), "SCAN_NOT_FOUND")
            self.assertWhole(owner.read(scan.next_ref))
        owners = [event["principal"] for event in service.events("scan started")]
        self.assertEqual(owners, ["by-name", "by-uri"])

    def test_certificates_that_prove_no_single_principal_are_refused(self):
        service = self.serve_mutual()
        both = [x509.DNSName("robot"), x509.UniformResourceIdentifier("spiffe://fleet.test/robot")]
        pairs = {
            "none": None,
            "unknown name": self.authority.issue("stranger"),
            "two principals": self.authority.issue("robot", both),
            "expired": self.authority.issue("robot", seconds=-60),
            "another authority": Authority("theirs").issue("robot"),
            "another authority with our name": Authority("ours").issue("robot"),
        }
        for name, pair in pairs.items():
            with self.subTest(name):
                refusal = outcome(self.presenting(service, pair).start, background=True)
                # The handshake itself fails for some.
                self.assertIn(refusal, ("UNAUTHENTICATED", "UNAVAILABLE"))
        self.assertEqual(self.upstream.requests, [])

    def test_a_token_decides_beside_a_certificate(self):
        service = self.serve_mutual()
        scan = self.presenting(service, None, "ann").start()
        robot = self.authority.issue("robot")
        self.assertWhole(self.presenting(service, robot, "ann").read(scan.next_ref))
        with self.assertRefused("UNAUTHENTICATED"):
            self.presenting(service, robot, "nobody").ListSources()

    def https_status(self, service, authority, pair=None, token=None):
        """The status of a request to the HTTP listener, or None if the handshake fails."""
        context = ssl.create_default_context(cadata=authority.certificate)
        if pair:
            context.load_cert_chain(self.file("client.pem", pair.certificate + pair.key))
        address = service.events("listening")[-1]["http"]
        connection = http.client.HTTPSConnection(address, context=context, timeout=60)
        self.addCleanup(connection.close)
        try:
            headers = {"Authorization": f"Bearer {token}"} if token else {}
            connection.request("GET", "/v1/sources", headers=headers)
            return connection.getresponse().status
        except (ssl.SSLError, ConnectionError):
            return None

    def test_the_http_listener_takes_the_same_credentials_and_new_certificates(self):
        service = self.serve_mutual(http_listen="127.0.0.1:0")
        ours = self.authority
        self.assertEqual(self.https_status(service, ours), 401)
        self.assertEqual(self.https_status(service, ours, token=token_of("ann")), 200)
        self.assertEqual(self.https_status(service, ours, ours.issue("robot")), 200)
        self.assertEqual(self.https_status(service, ours, ours.issue("stranger")), 401)
        self.assertIsNone(self.https_status(service, ours, Authority("ours").issue("robot")))
        successor = Authority("successor")
        self.listener(successor)
        wait_until(lambda: self.https_status(service, successor) == 401, "the new certificate")

    def test_a_connection_does_not_outlive_its_certificate(self):
        service = self.serve_mutual()
        caller = self.presenting(service, self.authority.issue("robot", seconds=5))
        expired_by = time.time() + 5
        caller.ListSources()
        sleep_until(expired_by)
        with self.assertRefused("UNAUTHENTICATED", "expired"):
            caller.ListSources()


class UnsafeConfigurations(FleetCase):
    def check(self, **config):
        return check(sources={"items": self.upstream.source()}, **config)

    def assertRejected(self, saying, **config):
        result = self.check(**config)
        self.assertEqual(result.returncode, 2, result)
        self.assertIn(saying, result.stderr)

    def test_listening_beyond_loopback_needs_principals(self):
        for address in ("0.0.0.0:7420", "[::]:7420", "192.0.2.1:7420", "127.0.0.1.test:7420"):
            with self.subTest(address):
                self.assertRejected("loopback", listen=address)
        for address in ("127.0.0.1:7420", "localhost:7420", "[::1]:7420"):
            self.assertEqual(self.check(listen=address).returncode, 0, address)
        guarded = self.check(listen="0.0.0.0:7420", principals={"ann": principal("ann")})
        self.assertEqual(guarded.returncode, 0, guarded)

    def test_an_empty_list_of_principals_does_not_mean_everyone(self):
        self.assertRejected("at least one", listen="0.0.0.0:7420", principals={})

    def test_weak_or_shared_credentials_are_rejected(self):
        self.assertRejected("at least 16", principals={"ann": {"token": Secret("short")}})
        self.assertRejected("needs a token", principals={"ann": {"roles": ["agent"]}})
        twins = {"ann": principal("ann"), "bob": principal("ann")}
        self.assertRejected("same credential", principals=twins)

    def test_an_export_window_must_be_short(self):
        self.assertRejected("at most 1h", principals={"ann": principal("ann", export_window="2h")})

    def test_a_key_that_does_not_fit_the_certificate_is_rejected(self):
        authority = Authority("ours")
        tls = {
            "cert_file": self.file("server.crt", authority.issue_for_server().certificate),
            "key_file": self.file("server.key", authority.issue_for_server().key),
        }
        self.assertRejected("its key", tls=tls)


if __name__ == "__main__":
    unittest.main()
