"""An API that signals in its own way, and the response rules that declare what it means."""

from harness.web import Response

RULES = [
    {"at": "/signal", "equals": "busy", "means": "transient"},
    {"at": "/signal", "matches": "^slow", "means": "rate_limited"},
    {"at": "/signal", "equals": "locked", "means": "denied"},
    {"at": "/signal", "equals": "refused", "means": "rejected"},
    {"at": "/signal", "equals": "stale", "status": 400, "means": "cursor_expired"},
    {"at": "/signal", "equals": "no_more", "status": 404, "means": "end"},
    {"at": "/signal", "exists": True, "unless": [{"at": "/signal", "equals": "fine"}]}
    | {"means": "incomplete"},
]

# What one page of a collection can signal, and the stop that this must lead to. The caller gets a
# lock lifted once it has been told of it.
FLAWS = {
    "locked": "UPSTREAM_DENIED",
    "refused": "UPSTREAM_REJECTED",
    "stale": "CURSOR_EXPIRED",
    "skipped": "UPSTREAM_INCOMPLETE",
}
DECOY = 1  # The id of no record.


def signal(word: str, tag: str) -> Response:
    """Without its rule, most of these would pass for a last page."""
    status = {"stale": 400, "no_more": 404}.get(word, 200)
    body = {"signal": word, "data": [{"id": DECOY, "tag": tag, "kept": True}], "next": None}
    return Response(body, status, {"Retry-After": "0.05"} if word == "slow_down" else {})
