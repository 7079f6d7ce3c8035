"""Changing a running service: its configuration, its keys, and its replicas."""

import concurrent.futures
import signal
import unittest

from harness.caller import outcome
from harness.case import FleetCase
from harness.process import replace_file
from harness.service import Secret, key, principal
from harness.upstream import CURSOR_PREFIX
from harness.waiting import wait_until


class OpenScanCase(FleetCase):
    def read_first_page(self, caller):
        """Starts a scan, and returns the reference to its second page."""
        return caller.NextPage(ref=caller.start().next_ref).next_ref

    def assertFinishes(self, caller, ref):
        self.assertWhole(caller.read(ref), before=self.upstream.ids()[:10])


class Reload(OpenScanCase):
    def test_new_sources_and_principals_serve_beside_open_scans(self):
        service = self.serve(principals={"ann": principal("ann")})
        ann, bob = service.caller("ann"), service.caller("bob")
        ref = self.read_first_page(ann)
        self.assertEqual(outcome(bob.ListSources), "UNAUTHENTICATED")
        service.reload(
            principals={name: principal(name) for name in ("ann", "bob")},
            sources={name: self.upstream.source() for name in ("items", "more")},
        )
        self.assertWhole(bob.scan("more"))
        self.assertFinishes(ann, ref)

    def test_a_bad_file_leaves_the_last_good_one_in_force(self):
        service = self.serve(principals={"ann": principal("ann")})
        misspelled = {"bob": principal("bob", sorces=["items"])}
        rejection = service.reload("configuration rejected", principals=misspelled)
        self.assertIn("sources", rejection["error"])
        self.assertWhole(service.caller("ann").scan())
        self.assertEqual(outcome(service.caller("bob").ListSources), "UNAUTHENTICATED")

        replace_file(service.folder / "config.yaml", "")
        wait_until(lambda: len(service.events("configuration rejected")) == 2, "a rejection")
        self.assertEqual(outcome(service.caller().ListSources), "UNAUTHENTICATED")
        service.reload(principals={"bob": principal("bob")})
        self.assertWhole(service.caller("bob").scan())

    def test_sighup_is_survived_and_each_content_is_logged_once(self):
        service = self.serve()
        service.child.send_signal(signal.SIGHUP)
        service.reload(lease="20s")
        service.child.send_signal(signal.SIGHUP)
        self.assertWhole(service.caller().scan())
        service.stop()
        self.assertEqual(len(service.events("configuration reloaded")), 1)

    def test_a_change_that_needs_a_restart_is_rejected(self):
        service = self.serve()
        rejection = service.reload("configuration rejected", redis={"url": f"{self.redis.url}/1"})
        self.assertIn("restart", rejection["error"])
        self.assertWhole(service.caller().scan())

    def test_an_edited_request_never_gets_an_old_cursor(self):
        service = self.serve()
        caller = service.caller()
        ref = self.read_first_page(caller)
        service.reload(sources={"items": self.upstream.source(query={"sort": "name"})})
        self.assertStopped(caller.read(ref)[1].status, "CURSOR_QUERY_MISMATCH", resumable=False)
        self.assertEqual(self.upstream.positions(), [0])

    def test_a_removed_source_is_neither_scanned_nor_read(self):
        service = self.serve()
        caller = service.caller()
        ref = self.read_first_page(caller)
        service.reload(sources={"other": self.upstream.source()})
        self.assertEqual(outcome(caller.NextPage, ref=ref), "ACCESS_DENIED")
        self.assertEqual(self.upstream.positions(), [0])

    def test_a_credential_can_change_under_an_open_scan(self):
        path = self.file("credential", "first\n")
        service = self.serve(
            sources={"items": self.upstream.source(auth={"bearer": {"file": path}})}
        )
        caller = service.caller()
        ref = self.read_first_page(caller)
        self.file("credential", "second\n")
        ref = caller.NextPage(ref=ref).next_ref
        service.reload(sources={"items": self.upstream.source(auth={"bearer": Secret("third")})})
        self.assertTrue(caller.read(ref)[1].status.exhaustive)
        self.assertEqual([r.bearer for r in self.upstream.requests], ["first", "second", "third"])


class KeyRotation(OpenScanCase):
    def test_a_scan_that_has_moved_under_the_new_key_needs_the_old_no_more(self):
        service = self.serve(keys=[key(1)])
        caller = service.caller()
        scan = caller.start()
        ref = caller.NextPage(ref=scan.next_ref).next_ref
        service.reload(keys=[key(2), key(1)])
        caller.NextPage(ref=ref)
        service.stop()
        self.assertWhole(self.serve(keys=[key(2)]).caller().read(scan.next_ref))
        self.assertEqual(self.upstream.positions(), [0, 10, 20])
        self.assertNotIn(CURSOR_PREFIX.encode(), self.redis.everything_written())

    def test_replicas_on_either_side_of_a_rotation_share_a_scan(self):
        behind = self.serve(keys=[key(1), key(2)]).caller()
        ahead = self.serve(keys=[key(2), key(1)]).caller()
        scan = behind.start()
        ref = scan.next_ref
        for caller in (ahead, behind, ahead):
            ref = caller.NextPage(ref=ref).next_ref
        self.assertWhole(behind.read(scan.next_ref))
        self.assertEqual(self.upstream.positions(), [0, 10, 20])

    def test_a_key_retired_too_soon_loses_no_scan_once_it_is_put_back(self):
        service = self.serve(keys=[key(1)])
        caller = service.caller()
        ref = self.read_first_page(caller)
        service.reload(keys=[key(2)])
        self.assertEqual(outcome(caller.NextPage, ref=ref), "STATE_LOST")
        self.assertEqual(self.upstream.positions(), [0])
        service.reload(keys=[key(2), key(1)])
        self.assertFinishes(caller, ref)


class Handover(FleetCase):
    def start_on_one_of_two(self, lease):
        """The first replica is left waiting for the second page of a background scan."""
        self.first = self.serve(lease=lease)
        self.gate = self.upstream.hold(after=10)
        self.scan = self.first.caller().start(background=True)
        self.gate.wait_for_request()
        self.second = self.serve(lease=lease).caller()

    def assertAdopted(self, positions):
        # Only a report is asked for, so the second replica has to find the scan itself.
        status = self.second.wait_for_stop(self.scan.scan_id)
        self.assertWhole(self.second.read(self.scan.next_ref))
        self.assertEqual(self.upstream.positions(), positions)
        self.assertEqual(status.progress.requests, len(positions))

    def test_a_drain_keeps_the_page_in_flight_and_hands_the_lease_over(self):
        self.start_on_one_of_two(lease="1h")
        self.first.child.terminate()
        wait_until(lambda: self.first.events("draining"), "the drain")
        self.gate.open()
        self.first.stop()
        self.assertAdopted([0, 10, 20])

    def test_a_drain_does_not_wait_for_an_upstream_that_hangs(self):
        self.start_on_one_of_two(lease="1h")
        watcher = self.first.caller()
        self.assertTrue(watcher.is_serving())
        self.first.child.terminate()
        wait_until(lambda: not watcher.is_serving(), "health to show the drain")
        self.first.stop()
        self.assertAdopted([0, 10, 10, 20])

    def test_a_call_cut_short_by_a_drain_can_be_repeated_elsewhere(self):
        first, second = self.serve(lease="1h"), self.serve(lease="1h").caller()
        gate = self.upstream.hold(after=0)
        scan = second.start()
        with concurrent.futures.ThreadPoolExecutor() as pool:
            call = pool.submit(outcome, first.caller().NextPage, ref=scan.next_ref)
            gate.wait_for_request()
            first.stop()
            self.assertIn(call.result(), ("OK", "UNAVAILABLE"))
        self.assertWhole(second.read(scan.next_ref))

    def test_a_killed_replicas_scan_is_adopted_when_its_lease_lapses(self):
        self.start_on_one_of_two(lease="2s")
        self.first.kill()
        self.assertAdopted([0, 10, 10, 20])

    def test_a_replica_frozen_past_its_lease_commits_nothing_when_it_wakes(self):
        self.start_on_one_of_two(lease="2s")
        self.first.freeze()
        self.gate.open()
        self.second.wait_for_stop(self.scan.scan_id)
        self.first.thaw()
        self.assertWhole(self.first.caller().read(self.scan.next_ref))
        self.first.stop()
        self.assertAdopted([0, 10, 10, 20])


if __name__ == "__main__":
    unittest.main()
