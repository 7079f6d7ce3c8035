"""How to reach the service, and when to try again."""

import ipaddress
import os
import random
import re
import time
from collections.abc import Mapping
from pathlib import Path

import grpc

from .errors import PagewardenError

File = str | os.PathLike[str]
Metadata = tuple[tuple[str, str], ...]

CHANNEL_OPTIONS = (
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 2000),
    # A proxy meant for the agent's web requests should not carry its token.
    ("grpc.enable_http_proxy", 0),
    # A name with several addresses is several replicas.
    ("grpc.lb_policy_name", "round_robin"),
)


def check_address(address: str) -> None:
    if scheme := re.match(r"https?://", address, re.IGNORECASE):
        raise ValueError(
            f'the address must be "host:port" with no "{scheme[0]}", such as "127.0.0.1:7420": '
            "name the service's gRPC port, and pass tls=True for TLS"
        )


def is_loopback(address: str) -> bool:
    host = address.rpartition(":")[0].strip("[]")
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def credentials_for(
    address: str,
    tls: bool | None,
    ca_file: File | None,
    cert_file: File | None,
    key_file: File | None,
) -> grpc.ChannelCredentials | None:
    """None means plain text, which only a loopback address gets without asking."""
    if (cert_file is None) != (key_file is None):
        raise ValueError("cert_file and key_file go together")
    if tls is False:
        if ca_file or cert_file:
            raise ValueError("ca_file and cert_file need TLS")
        return None
    ca_file = ca_file or os.environ.get("PAGEWARDEN_CA_FILE")
    if not (tls or ca_file or cert_file) and is_loopback(address):
        return None
    files = (ca_file, key_file, cert_file)
    return grpc.ssl_channel_credentials(*(Path(f).read_bytes() if f else None for f in files))


def end_user_metadata(name: str, upstream_tokens: Mapping[str, str]) -> Metadata:
    # With no name the calls would be the host's own, and a header loses the spaces at its ends.
    if not re.fullmatch(r"[!-~]([ -~]*[!-~])?", name):
        raise ValueError("an end user's name must be printable ASCII, with no space at either end")
    metadata = [("pagewarden-end-user", name)]
    for source, token in upstream_tokens.items():
        entry = f"{source} {token.strip()}"
        # A comma would start another entry.
        if "," in entry or not re.fullmatch(r"[!-~]+ [!-~]+", entry):
            raise ValueError(
                "each upstream token and its source must be printable ASCII, with no space or comma"
            )
        metadata.append(("pagewarden-upstream-token", entry))
    return tuple(metadata)


class Backoff:
    """The pauses between attempts, for `patience` seconds from the first failure."""

    def __init__(self, patience: float) -> None:
        self._patience = patience
        self._give_up = float("inf")
        self._step = 0.05

    def pause_after(self, error: PagewardenError) -> float | None:
        """None if the call should not be repeated."""
        now = time.monotonic()
        self._give_up = min(self._give_up, now + self._patience)
        pause = max(self._step * random.uniform(0.5, 1), error.retry_after or 0)
        self._step = min(2 * self._step, 1)
        return pause if error.code == "UNAVAILABLE" and now + pause <= self._give_up else None
