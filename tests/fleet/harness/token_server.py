"""An OAuth2 token endpoint that, like a strict provider, takes each refresh token once."""

import threading
import time
import urllib.parse

from .web import Response, WebServer

FIRST_REFRESH_TOKEN = "refresh-secret-0"


class TokenServer(WebServer):
    def __init__(self):
        super().__init__()
        self.lifetime = 3600
        self.delay = 0
        self.failure = None
        self.refresh_token = FIRST_REFRESH_TOKEN
        self.expiries = {}  # By access token, in order of issue.
        self.reused = []
        self._lock = threading.Lock()

    def forms(self):
        return [dict(urllib.parse.parse_qsl(request.body)) for request in self.requests]

    def revoke_access_tokens(self):
        self.expiries = dict.fromkeys(self.expiries, 0)

    def guard(self, request):
        """An Upstream's `intercept` that demands a token which has not been revoked."""
        return None if self.expiries.get(request.bearer) else Response({}, 401)

    def answer(self, request):
        time.sleep(self.delay)
        form = dict(urllib.parse.parse_qsl(request.body))
        with self._lock:
            if self.failure:
                return self.failure
            number = len(self.expiries) + 1
            grant = {"access_token": f"access-secret-{number}", "expires_in": self.lifetime}
            if form["grant_type"] == "refresh_token":
                if form["refresh_token"] != self.refresh_token:
                    self.reused.append(form["refresh_token"])
                    return Response({"error": "invalid_grant"}, 400)
                self.refresh_token = grant["refresh_token"] = f"refresh-secret-{number}"
            self.expiries[grant["access_token"]] = request.time + self.lifetime
            return Response(grant)
