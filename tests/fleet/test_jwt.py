"""Callers with JWTs, and what happens to their scans when a token runs out."""

import hmac
import json
import time
import unittest

from harness.caller import outcome
from harness.case import FleetCase
from harness.issuer import AUDIENCE, KeyServer, SigningKey, issuer_config, key_set, make_token
from harness.service import check
from harness.waiting import sleep_until, wait_until

RSA_KEY = SigningKey("rsa", "RS256")
CURVE_KEY = SigningKey("curve")
ROBOT = {"jwt": {"issuer": "idp", "subject": "robot"}}


class JwtCase(FleetCase):
    def serve_issuer(self, rights=None, **settings):
        if "jwks_file" not in settings:
            self.keys = self.enterContext(KeyServer(RSA_KEY, CURVE_KEY))
            settings["jwks_url"] = f"{self.keys.url}/keys"
        self.service = self.serve(
            issuers={"idp": issuer_config(**settings)}, principals={"robot": ROBOT | (rights or {})}
        )
        self.probe = self.service.caller()

    def verdict(self, token):
        self.probe.authorization = f"Bearer {token}"
        return outcome(self.probe.ListSources)


class Verification(JwtCase):
    def test_rs256_and_es256_tokens_are_the_same_principal(self):
        self.serve_issuer()
        scan = self.service.caller(token=RSA_KEY.token()).start()
        listed = CURVE_KEY.token(aud=["other", AUDIENCE])
        self.assertWhole(self.service.caller(token=listed).read(scan.next_ref))
        self.assertEqual(len(self.keys.requests), 1)

    def test_a_token_with_any_fault_is_refused(self):
        self.serve_issuer()
        header, _, signature = RSA_KEY.token(sub="stranger").split(".")
        claims = RSA_KEY.token().split(".")[1]
        faulty = {
            "another issuer": RSA_KEY.token(iss="other"),
            "no issuer": RSA_KEY.token(iss=None),
            "another audience": RSA_KEY.token(aud="other"),
            "other audiences": RSA_KEY.token(aud=["other", AUDIENCE + "2"]),
            "no audience": RSA_KEY.token(aud=None),
            "expired": RSA_KEY.token(exp=time.time() - 1),
            "no expiry": RSA_KEY.token(exp=None),
            "expiry as text": RSA_KEY.token(exp="9999999999"),
            "not valid yet": RSA_KEY.token(nbf=time.time() + 1800),
            "unknown subject": RSA_KEY.token(sub="stranger"),
            "no subject": RSA_KEY.token(sub=None),
            "unpublished key": SigningKey("unpublished").token(),
            "another key with a published id": SigningKey("curve").token(),
            "edited claims": f"{header}.{claims}.{signature}",
            "no signature": f"{header}.{claims}.",
            "two parts": f"{header}.{claims}",
            "not JSON": "a.b.c",
            "alg none": make_token({"alg": "none", "kid": "rsa"}, lambda text: b""),
            "HS256 keyed with the public key": make_token(
                {"alg": "HS256", "kid": "rsa"},
                lambda text: hmac.digest(RSA_KEY.public_pem(), text, "sha256"),
            ),
            "ES256 of zeros": make_token({"alg": "ES256", "kid": "curve"}, lambda text: bytes(64)),
        }
        self.assertEqual(self.verdict(RSA_KEY.token()), "OK")
        for name, token in faulty.items():
            with self.subTest(name):
                self.assertEqual(self.verdict(token), "UNAUTHENTICATED")

    def test_a_published_key_is_no_use_with_an_algorithm_that_is_not_pinned(self):
        self.serve_issuer(algorithms=["ES256"])
        self.assertEqual(self.verdict(CURVE_KEY.token()), "OK")
        self.assertEqual(self.verdict(RSA_KEY.token()), "UNAUTHENTICATED")

    def test_none_and_hs256_cannot_be_pinned(self):
        path = self.file("keys.json", json.dumps(key_set(RSA_KEY)))
        for algorithm, code in (("RS256", 0), ("HS256", 2), ("none", 2)):
            result = check(
                sources={"items": self.upstream.source()},
                issuers={"idp": issuer_config(jwks_file=path, algorithms=[algorithm])},
                principals={"robot": ROBOT},
            )
            self.assertEqual(result.returncode, code, result)

    def test_a_subject_belongs_to_its_own_issuer(self):
        ours = self.file("ours.json", json.dumps(key_set(RSA_KEY)))
        theirs = self.file("theirs.json", json.dumps(key_set(CURVE_KEY)))
        issuers = {
            "idp": issuer_config(jwks_file=ours),
            "partner": issuer_config(jwks_file=theirs, issuer="partner"),
        }
        self.probe = self.serve(issuers=issuers, principals={"robot": ROBOT}).caller()
        self.assertEqual(self.verdict(RSA_KEY.token()), "OK")
        self.assertEqual(self.verdict(CURVE_KEY.token(iss="partner")), "UNAUTHENTICATED")
        self.assertEqual(self.verdict(CURVE_KEY.token()), "UNAUTHENTICATED")


class KeyRotation(JwtCase):
    def assertRotates(self, publish):
        self.assertEqual(self.verdict(RSA_KEY.token()), "OK")
        successor = SigningKey("successor")
        publish(successor)
        wait_until(lambda: self.verdict(successor.token()) == "OK", "the new key")
        self.assertEqual(self.verdict(RSA_KEY.token()), "UNAUTHENTICATED")

    def test_a_new_key_id_makes_the_service_read_the_url_again(self):
        self.serve_issuer(refresh="1h")
        self.assertRotates(lambda key: setattr(self.keys, "keys", [key]))

    def test_a_new_key_id_makes_the_service_read_the_file_again(self):
        self.serve_issuer(jwks_file=self.file("keys.json", json.dumps(key_set(RSA_KEY))))
        self.assertRotates(lambda key: self.file("keys.json", json.dumps(key_set(key))))

    def test_a_withdrawn_key_stops_working_at_the_next_refresh(self):
        self.serve_issuer(refresh="100ms")
        self.assertEqual(self.verdict(RSA_KEY.token()), "OK")
        self.keys.keys = [CURVE_KEY]
        wait_until(lambda: self.verdict(RSA_KEY.token()) == "UNAUTHENTICATED", "the withdrawal")

    def test_known_keys_serve_while_the_issuer_is_down(self):
        self.serve_issuer(refresh="100ms")
        self.assertEqual(self.verdict(CURVE_KEY.token()), "OK")
        self.keys.status = 503

        def has_failed_to_refresh():
            self.assertEqual(self.verdict(CURVE_KEY.token()), "OK")
            return self.service.events("cannot read an issuer's keys")

        wait_until(has_failed_to_refresh, "a refresh")

    def test_unknown_key_ids_do_not_flood_the_issuer(self):
        self.serve_issuer()
        began = time.time()
        for number in range(40):
            self.assertEqual(self.verdict(SigningKey(f"k{number}").token()), "UNAUTHENTICATED")
        self.assertLessEqual(len(self.keys.requests), 1 + time.time() - began)


class Expiry(JwtCase):
    def outlive_token(self, before_expiry=lambda scan: None):
        """Keeps a background scan's second page back until its token has expired."""
        self.fresh = self.service.caller(token=CURVE_KEY.token())
        self.fresh.ListSources()  # So that reading the keys takes none of the short token's life.
        gate = self.upstream.hold(after=10)
        expires = time.time() + 3
        starter = self.service.caller(token=CURVE_KEY.token(exp=expires))
        scan = starter.start(background=True)
        gate.wait_for_request()
        before_expiry(scan)
        sleep_until(expires + 0.1)
        self.assertEqual(outcome(starter.NextPage, ref=scan.next_ref), "UNAUTHENTICATED")
        gate.open()
        return scan, self.fresh.wait_for_stop(scan.scan_id)

    def test_a_background_scan_stops_with_its_token_and_resumes_with_a_new_one(self):
        self.serve_issuer()
        scan, status = self.outlive_token()
        self.assertStopped(status, "ACCESS_REVOKED")
        self.assertEqual(self.upstream.positions(), [0, 10])
        self.fresh.ResumeScan(scan_id=scan.scan_id)
        self.assertWhole(self.fresh.read(scan.next_ref))
        self.assertEqual(self.upstream.positions(), [0, 10, 20])

    def test_an_export_window_lets_the_scan_go_on_but_not_the_token(self):
        self.serve_issuer({"export_window": "10m"})
        self.assertTrue(self.outlive_token()[1].exhaustive)

    def test_an_export_window_ends_too(self):
        self.serve_issuer({"export_window": "50ms"})
        self.assertStopped(self.outlive_token()[1], "ACCESS_REVOKED")
        self.assertEqual(self.upstream.positions(), [0, 10])

    def test_resuming_with_a_fresh_token_keeps_an_open_scan_going(self):
        self.serve_issuer()
        _, status = self.outlive_token(lambda scan: self.fresh.ResumeScan(scan_id=scan.scan_id))
        self.assertTrue(status.exhaustive, status)
        self.assertEqual(self.upstream.positions(), [0, 10, 20])


if __name__ == "__main__":
    unittest.main()
