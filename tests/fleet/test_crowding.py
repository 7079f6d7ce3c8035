"""The caps on HTTP connections, on their unfinished requests, and on watchers."""

import contextlib
import http.client
import json
import resource
import select
import socket
import unittest

from harness.caller import outcome
from harness.case import FleetCase
from harness.service import principal, token_of
from harness.waiting import PATIENCE, wait_until

MOST_CONNECTIONS = 4096
MOST_UNFINISHED_BYTES = 32_000_000
MOST_WATCHERS = 2500
PRINCIPALS = {
    "ann": principal("ann", tenant="acme"),
    "bob": principal("bob", tenant="acme"),
    "gus": principal("gus", tenant="globex"),
}
START = json.dumps({"query": {"source": "items"}})
UPLOAD = START.ljust(3_900_000).encode()


def setUpModule():
    # The service inherits it.
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))


def still_open(connections):
    """Of those that await no answer."""
    poll = select.poll()
    for connection in connections:
        poll.register(connection, select.POLLIN)
    ended = dict(poll.poll(0))
    return [connection for connection in connections if connection.fileno() not in ended]


class HttpPort(FleetCase):
    def setUp(self):
        self.service = self.serve(http_listen="127.0.0.1:0", principals=PRINCIPALS)
        host, port = self.service.http_address.split(":")
        self.address = host, int(port)

    def connect(self):
        return self.enterContext(socket.create_connection(self.address, PATIENCE))

    def begin_upload(self, connection):
        """Sends all of a request but its last byte."""
        head = (
            f"POST /v1/scans HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
            f"Authorization: Bearer {token_of('ann')}\r\nContent-Length: {len(UPLOAD)}\r\n\r\n"
        )
        with contextlib.suppress(ConnectionError):
            connection.sendall(head.encode() + UPLOAD[:-1])
        return connection

    def finish_upload(self, connection):
        connection.sendall(UPLOAD[-1:])
        with http.client.HTTPResponse(connection) as reply:
            reply.begin()
            reply.read()
            return reply.status

    def assertServes(self):
        self.assertEqual(self.service.fetch("/v1/sources", token=token_of("gus")).status, 200)

    def test_stalled_uploads_are_dropped_until_the_rest_fit(self):
        uploads = [self.begin_upload(self.connect()) for _ in range(20)]
        fit = MOST_UNFINISHED_BYTES // len(UPLOAD)
        wait_until(lambda: len(still_open(uploads)) <= fit, "uploads to be dropped")
        self.assertServes()
        self.assertNotIn(uploads[0], still_open(uploads))
        self.assertEqual(self.finish_upload(uploads[-1]), 200)

    def test_requests_that_were_finished_or_abandoned_take_no_room(self):
        patient, busy = self.begin_upload(self.connect()), self.connect()
        for _ in range(9):
            self.begin_upload(self.connect()).close()
            self.assertEqual(self.finish_upload(self.begin_upload(busy)), 200)
        self.assertEqual(self.finish_upload(patient), 200)

    def test_the_longest_silent_connections_make_way_but_not_one_that_is_being_answered(self):
        if resource.getrlimit(resource.RLIMIT_NOFILE)[0] < MOST_CONNECTIONS + 200:
            self.skipTest("too few descriptors are allowed")
        gate = self.upstream.hold(after=0)
        ref = self.service.caller("ann").start().next_ref
        waiting = self.enterContext(contextlib.closing(http.client.HTTPConnection(*self.address)))
        headers = {"Authorization": f"Bearer {token_of('ann')}", "Content-Type": "application/json"}
        waiting.request("POST", "/v1/pages", json.dumps({"ref": ref}), headers)
        gate.wait_for_request()

        silent = [self.connect() for _ in range(MOST_CONNECTIONS + 10)]
        wait_until(lambda: len(still_open(silent)) < MOST_CONNECTIONS, "some to be dropped")
        self.assertEqual(still_open(silent), silent[11:])
        self.assertServes()
        gate.open()
        self.assertEqual(waiting.getresponse().status, 200)


class Watchers(FleetCase):
    def test_a_tenant_has_only_so_many_and_each_hears_of_the_stop(self):
        service = self.serve(principals=PRINCIPALS)
        ann, bob, gus = (service.caller(name) for name in PRINCIPALS)
        crowded, own, foreign = (caller.start().scan_id for caller in (ann, bob, gus))

        def watch(caller, scan_id):
            replies = caller.replies("WatchScan", 3 * PATIENCE, scan_id=scan_id)
            next(replies)
            return replies

        leaving = service.caller("ann")
        watches = [watch(leaving, crowded)]
        watches += [watch(ann, crowded) for _ in range(MOST_WATCHERS - 1)]
        with self.assertRefused("QUOTA_EXCEEDED", "watch"):
            watch(bob, own)
        self.assertEqual(outcome(watch, gus, foreign), "OK")
        self.assertWhole(bob.scan())

        leaving.close()
        wait_until(lambda: outcome(watch, bob, own) == "OK", "room for a watcher")
        ann.CancelScan(scan_id=crowded)
        for replies in watches[1:]:
            self.assertStopped(list(replies)[-1].status, "CANCELLED", resumable=False)


if __name__ == "__main__":
    unittest.main()
