"""One Redis server: logging in to it, and living through its outages."""

import unittest

from harness.caller import outcome
from harness.case import FleetCase
from harness.certificates import Authority
from harness.redis_server import RedisServer
from harness.service import Secret
from harness.waiting import wait_until

PASSWORD = "redis-pass@word"
MAKE_DUE = "#!lua flags=allow-oom\nreturn redis.call('ZADD', KEYS[1], 0, ARGV[1])"


class Login(FleetCase):
    def assertLockedOut(self, redis):
        service = self.serve(redis=redis, wait_for_store=False)
        caller = service.caller()
        with self.assertRefused("STORE_UNAVAILABLE") as refusal:
            caller.start(background=True)
        self.assertFalse(caller.is_serving())
        self.assertEqual(self.upstream.requests, [])
        self.assertNotIn(PASSWORD, refusal.exception.message + service.log)

    def test_a_password_is_taken_from_a_secret_or_the_url(self):
        server = self.enterContext(RedisServer(requirepass=PASSWORD))
        self.assertLockedOut(server.config())
        self.assertLockedOut(server.config() | {"password": Secret(PASSWORD + "-not")})
        url = f"redis://:{PASSWORD.replace('@', '%40')}@{server.address}/3"
        for redis in (server.config() | {"password": Secret(PASSWORD)}, {"url": Secret(url)}):
            self.assertWhole(self.serve(redis=redis).caller().scan())
        self.assertIn("db3", server.info())

    def test_a_rotated_password_is_read_at_the_next_connection(self):
        server = self.enterContext(RedisServer(requirepass="old"))
        password = {"file": self.file("password", "old")}
        caller = self.serve(redis=server.config() | {"password": password}).caller()
        scan = caller.start()
        self.file("password", "new")
        server.command("CONFIG", "SET", "requirepass", "new")
        server.password = "new"
        server.command("CLIENT", "KILL", "TYPE", "normal")
        self.assertWhole(caller.read(scan.next_ref, patient=True))

    def test_an_acl_user_needs_only_its_own_keys_and_no_dangerous_command(self):
        server = self.enterContext(RedisServer(requirepass="for-the-default-user"))
        server.command("ACL", "SETUSER", "warden", "on", f">{PASSWORD}", "~pw:*", "+@all")
        server.command("ACL", "SETUSER", "warden", "-@dangerous", "+info")
        login = {"username": "warden", "password": Secret(PASSWORD)}
        self.assertLockedOut(server.config() | login | {"username": "other"})
        caller = self.serve(redis=server.config() | login).caller()
        scan = caller.start(background=True)
        self.assertWhole(caller.read(scan.next_ref))
        worklist = caller.SealWorklist(scan_id=scan.scan_id, job="tidy").worklist
        self.assertTrue(caller.ClaimItems(worklist_id=worklist.worklist_id).items)
        self.assertEqual([e for e in server.command("ACL", "LOG") if "warden" in e], [])

    def tls_server(self, authority, pair):
        server = RedisServer(
            tls=True,
            tls_cert_file=self.file("redis.crt", pair.certificate),
            tls_key_file=self.file("redis.key", pair.key),
            tls_ca_cert_file=self.file("ca.crt", authority.certificate),
        )
        client = authority.issue("warden")
        tls = {
            "ca_file": str(self.folder / "ca.crt"),
            "cert_file": self.file("client.crt", client.certificate),
            "key_file": self.file("client.key", client.key),
        }
        return self.enterContext(server).config(), tls

    def test_tls_checks_both_ends(self):
        authority = Authority("ours")
        redis, tls = self.tls_server(authority, authority.issue_for_server())
        other = self.file("other.crt", Authority("theirs").certificate)
        self.assertLockedOut(redis | {"tls": tls | {"ca_file": other}})
        self.assertLockedOut(redis | {"tls": {"ca_file": tls["ca_file"]}})
        for record in self.upstream.records.values():
            record["name"] = "x" * 20_000  # So that one command spans many TLS records.
        self.assertWhole(self.serve(redis=redis | {"tls": tls}).caller().scan())

    def test_tls_refuses_a_certificate_for_another_host(self):
        authority = Authority("ours")
        redis, tls = self.tls_server(authority, authority.issue("another-host"))
        self.assertLockedOut(redis | {"tls": tls})

    def test_an_eviction_policy_is_warned_about(self):
        server = self.enterContext(RedisServer(maxmemory_policy="allkeys-lru"))
        service = self.serve(redis=server.config())
        wait_until(lambda: "noeviction" in service.log, "the warning")


class Outages(FleetCase):
    def assertPausesFor(self, begin, end, **redis):
        """An outage that begins while a page is in flight costs no record and no request."""
        caller = self.serve(redis=self.redis.config() | redis, lease="3s").caller()
        idle = caller.start(params={"tag": "idle"})
        gate = self.upstream.hold(after=10)
        running = caller.start(params={"tag": "running"}, background=True)
        gate.wait_for_request()
        begin()
        gate.open()

        wait_until(lambda: not caller.is_serving(), "health to show the outage")
        self.assertTrue(caller.is_serving("liveness"))
        with self.assertRefused("STORE_UNAVAILABLE") as refusal:
            caller.start(params={"tag": "new"})
        error = refusal.exception
        self.assertEqual((error.code, error.metadata["retryable"]), ("UNAVAILABLE", "true"))
        self.assertEqual(outcome(caller.NextPage, ref=idle.next_ref), "STORE_UNAVAILABLE")
        self.assertFalse(caller.is_serving())
        self.assertEqual(self.upstream.positions(), [0, 10])

        end()
        wait_until(caller.is_serving, "health to recover")
        caller.wait_for_stop(running.scan_id)
        for scan, tag in ((running, "running"), (idle, "idle")):
            self.assertWhole(caller.read(scan.next_ref, patient=True))
            self.assertEqual(self.upstream.positions(tag), [0, 10, 20])

    def test_nothing_goes_upstream_while_redis_is_down(self):
        self.assertPausesFor(self.redis.kill, self.redis.start)

    def test_nothing_goes_upstream_while_redis_is_full(self):
        self.assertPausesFor(
            lambda: self.redis.command("CONFIG", "SET", "maxmemory", 1),
            lambda: self.redis.command("CONFIG", "SET", "maxmemory", 0),
        )

    def test_a_full_redis_is_still_cleared_of_an_expired_scans_listing(self):
        self.assertWhole(self.serve().caller().scan())
        (entries,) = self.redis.command("KEYS", "pw:{index*:entries")
        (scan_id,) = self.redis.command("HKEYS", entries)
        # As its expiry would leave things.
        self.redis.command("DEL", f"pw:{{{scan_id}}}:scan", f"pw:{{{scan_id}}}:log")
        self.redis.command("CONFIG", "SET", "maxmemory", 1)
        self.redis.command("EVAL", MAKE_DUE, 1, entries.replace("entries", "due"), scan_id)
        wait_until(lambda: not self.redis.command("KEYS", "pw:{index*"), "an empty index")

    def test_nothing_goes_upstream_while_redis_hangs(self):
        self.assertPausesFor(self.redis.freeze, self.redis.thaw, timeout="1s")

    def test_the_service_starts_and_stops_without_redis(self):
        self.redis.kill()
        service = self.serve(wait_for_store=False)
        caller = service.caller()
        self.assertEqual(outcome(caller.start), "STORE_UNAVAILABLE")
        self.assertFalse(caller.is_serving())
        self.redis.start()
        wait_until(caller.is_serving, "health to recover")
        self.assertWhole(caller.scan())
        self.redis.kill()
        service.stop()

    def test_a_cut_connection_and_forgotten_scripts_are_made_good(self):
        caller = self.serve().caller()
        scan = caller.start()
        caller.NextPage(ref=scan.next_ref)
        self.redis.command("SCRIPT", "FLUSH")
        self.redis.command("CLIENT", "KILL", "TYPE", "normal")
        self.assertWhole(caller.read(scan.next_ref, patient=True))
        self.assertEqual(self.upstream.positions(), [0, 10, 20])

    def test_lost_records_are_an_error_and_never_an_empty_page(self):
        caller = self.serve().caller()
        scan = caller.start()
        caller.read(scan.next_ref)
        self.redis.command("DEL", *self.redis.command("KEYS", "*:log"))
        self.assertEqual(outcome(caller.NextPage, ref=scan.next_ref), "STATE_LOST")


if __name__ == "__main__":
    unittest.main()
