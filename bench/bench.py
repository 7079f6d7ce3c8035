"""What every measure is given: the upstream, the sizes, and a way to start a service."""

import contextlib
import dataclasses
import os
import re
from collections.abc import Iterator
from pathlib import Path

import psutil
from harness.redis_proxy import RedisProxy
from harness.redis_server import RedisServer
from harness.service import Service, principal
from nginx import Upstream

BINARY = os.path.abspath(os.environ.get("PAGEWARDEN", ""))


def check(holds: object, otherwise: str) -> None:
    if not holds:
        raise AssertionError(f"wrong result: {otherwise}")


def peak_memory(pid: int) -> int:
    status = Path(f"/proc/{pid}/status").read_text()
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+) kB", status)[0])


def cpu_seconds(process: psutil.Process) -> float:
    times = process.cpu_times()
    return times.user + times.system


def tenants(*names: str, **rights: object) -> dict[str, object]:
    """The `principals` setting for one caller of each name, in a tenant of its own."""
    return {name: principal(name, tenant=name, **rights) for name in names}


@dataclasses.dataclass
class Server:
    replica: Service
    store: RedisServer

    def __post_init__(self) -> None:
        self.address: str = self.replica.address
        self.service = psutil.Process(self.replica.child.pid)
        self.redis = psutil.Process(self.store.child.pid)

    def peak_memory(self) -> int:
        return peak_memory(self.service.pid)

    def redis_memory(self) -> int:
        return int(self.store.info()["used_memory"])


@dataclasses.dataclass
class Bench:
    upstream: Upstream
    scale: float
    runs: int

    def scaled(self, size: int, least: int = 2) -> int:
        return max(least, round(size * self.scale))

    @contextlib.contextmanager
    def serve(self, **config: object) -> Iterator[Server]:
        """A new replica on a new Redis, which like the private one writes nothing to disk."""
        config.setdefault("sources", self.upstream.sources())
        with (
            RedisServer(appendonly="no") as store,
            Service(redis=store.config(), **config) as service,
        ):
            yield Server(service, store)

    @contextlib.contextmanager
    def serve_through_proxy(self, delay: float) -> Iterator[tuple[Server, RedisProxy]]:
        """Likewise, with Redis this many seconds away."""
        with (
            RedisServer(appendonly="no") as store,
            RedisProxy(store.port, delay) as proxy,
            Service(redis={"url": proxy.url}, sources=self.upstream.sources()) as service,
        ):
            yield Server(service, store), proxy
