"""The base of the test cases."""

import contextlib
import functools
import tempfile
import unittest
from pathlib import Path

from .caller import CallError, stop_reason
from .process import replace_file
from .redis_server import RedisServer
from .service import Service
from .upstream import Upstream


class FleetCase(unittest.TestCase):
    """Gives each test its own upstream, Redis and folder, each made when first used."""

    @functools.cached_property
    def upstream(self):
        return self.enterContext(Upstream())

    @functools.cached_property
    def redis(self):
        return self.enterContext(RedisServer())

    @functools.cached_property
    def folder(self):
        return Path(self.enterContext(tempfile.TemporaryDirectory()))

    def serve(self, **config):
        """Starts a replica. By default it has one source, "items", and one local caller."""
        # On a busy machine a healthy Redis can miss the usual timeout.
        config["redis"] = {"timeout": "30s"} | (config.get("redis") or self.redis.config())
        config.setdefault("sources", {"items": self.upstream.source()})
        return self.enterContext(Service(**config))

    def file(self, name, text):
        """Writes or replaces a file in the test's folder, and returns its path."""
        return replace_file(self.folder / name, text)

    @contextlib.contextmanager
    def assertRefused(self, reason, saying=""):
        with self.assertRaises(CallError) as caught:
            yield caught
        self.assertEqual(caught.exception.reason, reason, caught.exception)
        self.assertIn(saying, caught.exception.message)

    def assertStopped(self, status, reason, resumable=True):
        self.assertEqual((stop_reason(status), status.stop.resumable), (reason, resumable), status)
        self.assertFalse(status.exhaustive)

    def assertWhole(self, result, before=()):
        """The result of Caller.read, after the ids read before, is the collection exactly."""
        ids, last = result
        self.assertTrue(last.status.exhaustive, last.status)
        self.assertEqual([*before, *ids], self.upstream.ids())
