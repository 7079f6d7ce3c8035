"""A slow and flaky API that serves each scan its own collection, in every style."""

import bisect
import collections
import time

import rules
import tree_plan
from harness.web import Response, WebServer
from plan import SOURCES
from tree_truth import TreeTruth
from truth import Truth, is_kept

WITHHELD = 2  # Records that the truncated source never serves.
FAST = 0.01  # Seconds.


class Upstream(WebServer):
    def __init__(self):
        super().__init__()
        self.truths = {}
        self.last_fast = ""  # The token of the latest request of a fast scan.
        self._in_flight = {}

    def sources(self, token):
        """Each replica is given its own token, which shows who sent a request."""
        common = {
            "auth": {"bearer": token},
            "params": {"tag": {"required": True}},
            "records": "/data",
            "page_size": {"to": "limit", "default": 5, "max": 100},
            "retry": {"backoff": "20ms", "timeout": "10s"},
        }
        sources = SOURCES | tree_plan.SOURCES
        return {name: common | own | {"url": f"{self.url}/{name}"} for name, own in sources.items()}

    def in_flight(self):
        """The token and the scan's tag of each request that has no answer yet."""
        return list(self._in_flight.copy().values())

    def overlapping(self) -> list[str]:
        """The token of a replica, for each scan of which it has several requests in flight."""
        counts = collections.Counter(self.in_flight())
        return [token for (token, _), count in counts.items() if count > 1]

    def answer(self, request):
        if request.path.startswith("/item/"):
            return self._item(*request.path.split("/")[2:])
        truth = self.truths[request.query["tag"]]
        with truth.lock:
            truth.note_request(frozenset(request.query.items()))
            if isinstance(truth, Truth):
                truth.maybe_change()
            luck = truth.dice.random()
            if luck < 0.1 and request.path == "/ruled":
                response = rules.signal("busy" if luck < 0.06 else "slow_down", truth.plan.tag)
            elif luck < 0.04:
                response = Response({}, 503)
            elif luck < 0.05:
                response = Response({}, 429, {"Retry-After": "0.05"})
            elif isinstance(truth, TreeTruth):
                response = truth.page(request.query)
            else:
                response = self._page(truth, request.query)
        if truth.plan.latency < FAST:
            self.last_fast = request.bearer
        self._in_flight[id(request)] = (request.bearer, truth.plan.tag)
        time.sleep(truth.plan.latency)
        del self._in_flight[id(request)]
        return response

    def _item(self, tag: str, number: str) -> Response:
        truth = self.truths[tag]
        with truth.lock:
            found = int(number) in truth.ids
        return Response({"id": int(number), "kept": is_kept(int(number))}, 200 if found else 404)

    def _page(self, truth, query):
        source, tag, limit = truth.plan.source, truth.plan.tag, int(query["limit"])
        ids = truth.ids[:-WITHHELD] if source == "truncated" else truth.ids
        if "page" in query:
            start = (int(query["page"]) - 1) * limit
        elif "offset" in query:
            start = int(query["offset"])
        else:
            start = bisect.bisect_right(ids, int(query.get("after", 0)))
        page, more = ids[start : start + limit], start + limit < len(ids)
        flaw = truth.flaw if truth.flawed_id in page else ""
        if flaw and flaw != "skipped":
            return rules.signal(flaw, tag)
        if truth.plan.ends_by_rule and not page:
            return rules.signal("no_more", tag)
        more = more or truth.plan.ends_by_rule
        sent = [number for number in page if not (flaw and number == truth.flawed_id)]
        truth.served.update(sent)

        body = {
            "data": [{"id": number, "tag": tag, "kept": is_kept(number)} for number in sent],
            "more": more,
        }
        # An undeclared total would cast doubt on a walk that inserts fell behind.
        if "total" in SOURCES[source]["pagination"]:
            body["total"] = len(truth.ids)
        url = f"/{source}?tag={tag}&limit={limit}&after={page[-1]}" if more else None
        if source == "ruled":
            body["signal"] = flaw or "fine"
        if source in ("cursor", "truncated", "ruled"):
            body["next"] = str(page[-1]) if more else None
        elif source == "url":
            body["next_url"] = url
        elif source == "link" and more:
            return Response(body, headers={"Link": f'<{self.url}{url}>; rel="next"'})
        return Response(body)
