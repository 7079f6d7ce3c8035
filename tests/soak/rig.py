"""One replica, its Redis, and the chaos run's upstream behind a saboteur."""

import collections
import contextlib
import itertools
import random
import urllib.parse

import plan
from harness.redis_server import RedisServer
from harness.service import Secret, Service
from harness.web import Response
from saboteur import Saboteur
from truth import Truth
from upstream import Upstream

PADDING = "x" * 4000  # So that a page which is never freed shows in the service's memory.


class PaddedUpstream(Upstream):
    def __init__(self):
        super().__init__()
        self.requests = collections.deque(maxlen=0)

    def answer(self, request):
        if request.query["tag"] not in self.truths:
            return Response({}, 404)  # For a scan whose caller has left.
        response = super().answer(request)
        for record in response.body.get("data", []):
            record["padding"] = PADDING
        return response


class Rig(contextlib.ExitStack):
    """`callers` and `closed` are what the chaos run's agents ask of a fleet."""

    def __init__(self):
        super().__init__()
        self.closed = False
        self._numbers = itertools.count()
        with contextlib.ExitStack() as stack:
            self.redis = stack.enter_context(RedisServer())
            self.upstream = stack.enter_context(PaddedUpstream())
            port = urllib.parse.urlsplit(self.upstream.url).port
            self.saboteur = stack.enter_context(Saboteur(port))
            self.upstream.url = self.saboteur.url
            self.service = stack.enter_context(self._serve())
            host, port = self.service.events("listening")[-1]["http"].rsplit(":", 1)
            self.http_address = (host, int(port))
            self.callers = [self.service.caller() for _ in range(3)]
            stack.callback(setattr, self, "closed", True)
            self.push(stack.pop_all())

    def _serve(self):
        retry = {"retry": {"backoff": "20ms", "timeout": "2s"}}
        sources = self.upstream.sources(Secret("soak"))
        return Service(
            redis=self.redis.config(),
            http_listen="127.0.0.1:0",
            lease="2s",
            retention="45s",
            sources={name: source | retry for name, source in sources.items()},
        )

    @contextlib.contextmanager
    def collection(self, **fixed):
        """The truth of a collection that upstream serves for now: a random one, or as given."""
        tag = f"soak-{next(self._numbers)}"
        chosen = plan.Plan(tag, **fixed) if fixed else plan.draw(tag, random.Random(tag))
        self.upstream.truths[tag] = Truth(chosen, seed=0)
        try:
            yield self.upstream.truths[tag]
        finally:
            del self.upstream.truths[tag]
