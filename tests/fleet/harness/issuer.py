"""An identity provider: keys that sign JWTs, and a server that publishes them."""

import base64
import json
import time

from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, padding, rsa, utils

from .web import Response, WebServer

ISSUER = "test-issuer"
AUDIENCE = "pagewarden"


def base64url(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


def make_token(header, sign, **claims):
    """A claim given as None is left out."""
    claims = {"iss": ISSUER, "aud": AUDIENCE, "sub": "robot", "exp": time.time() + 3600} | claims
    claims = {name: value for name, value in claims.items() if value is not None}
    text = ".".join(base64url(json.dumps(part).encode()) for part in (header, claims))
    return f"{text}.{base64url(sign(text.encode()))}"


class SigningKey:
    def __init__(self, kid, algorithm="ES256"):
        self.kid, self.algorithm = kid, algorithm
        if algorithm == "RS256":
            self._key = rsa.generate_private_key(65537, 2048)
        else:
            self._key = ec.generate_private_key(ec.SECP256R1())

    def jwk(self):
        public = self._key.public_key().public_numbers()
        if self.algorithm == "RS256":
            n, e = base64url(public.n.to_bytes(256)), base64url(public.e.to_bytes(3))
            return {"kid": self.kid, "kty": "RSA", "n": n, "e": e}
        x, y = base64url(public.x.to_bytes(32)), base64url(public.y.to_bytes(32))
        return {"kid": self.kid, "kty": "EC", "crv": "P-256", "x": x, "y": y}

    def public_pem(self):
        return self._key.public_key().public_bytes(
            serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo
        )

    def _sign(self, text):
        if self.algorithm == "RS256":
            return self._key.sign(text, padding.PKCS1v15(), hashes.SHA256())
        r, s = utils.decode_dss_signature(self._key.sign(text, ec.ECDSA(hashes.SHA256())))
        return r.to_bytes(32) + s.to_bytes(32)

    def token(self, **claims):
        return make_token({"alg": self.algorithm, "kid": self.kid}, self._sign, **claims)


def key_set(*keys):
    return {"keys": [key.jwk() for key in keys]}


def issuer_config(**settings):
    return {"issuer": ISSUER, "audience": AUDIENCE, "algorithms": ["RS256", "ES256"], **settings}


class KeyServer(WebServer):
    def __init__(self, *keys):
        super().__init__()
        self.keys = keys
        self.status = 200

    def answer(self, request):
        return Response(key_set(*self.keys) if self.status == 200 else {}, self.status)
