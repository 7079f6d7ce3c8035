"""A Redis primary and its replica, watched by Sentinel."""

import contextlib

from .redis_server import RedisError, RedisServer
from .waiting import wait_until

NAME = "main"


class _Sentinel(RedisServer):
    def defaults(self):
        return {}

    def arguments(self):
        return ["--sentinel"]


class SentinelGroup(contextlib.ExitStack):
    """One sentinel is a quorum here, which keeps elections short."""

    def __init__(self, down_after_ms=1000):
        super().__init__()
        with contextlib.ExitStack() as stack:
            self.servers = [stack.enter_context(RedisServer()) for _ in range(2)]
            self.servers[1].follow(self.servers[0])
            self.sentinel = stack.enter_context(_Sentinel())
            self._ask("MONITOR", "127.0.0.1", self.servers[0].port, 1)
            self._ask("SET", "down-after-milliseconds", down_after_ms, "failover-timeout", 3000)
            self.wait_for_replica()
            self.push(stack.pop_all())

    def _ask(self, subcommand, *words):
        return self.sentinel.command("SENTINEL", subcommand, NAME, *words)

    def config(self):
        return {"sentinel": {"addresses": [self.sentinel.address], "primary": NAME}}

    @property
    def primary(self):
        port = int(self._ask("GET-MASTER-ADDR-BY-NAME")[1])
        return next(server for server in self.servers if server.port == port)

    @property
    def replica(self):
        primary = self.primary
        return next(server for server in self.servers if server is not primary)

    def wait_for_replica(self):
        """Waits until Sentinel knows a replica that it could promote."""

        def is_sound(words):
            fields = dict(zip(words[::2], words[1::2]))
            return fields["flags"] == "slave" and fields["master-link-status"] == "ok"

        wait_until(lambda: any(map(is_sound, self._ask("REPLICAS"))), "a replica to promote")

    def fail_over(self, kill=False):
        """Promotes the replica, by order or by killing the primary. Returns the old primary."""
        old = self.primary

        def promoted():
            if not kill and self.primary is old:
                # Refused while one is in progress, or while no replica is fit.
                with contextlib.suppress(RedisError):
                    self._ask("FAILOVER")
            return self.primary is not old

        if kill:
            old.kill()
        wait_until(promoted, "Sentinel to promote the replica")
        return old
