"""A Redis Cluster of primaries, whose slots a test can move one step at a time."""

import contextlib

from .redis_server import RedisServer
from .waiting import wait_until

SLOTS = 16384


class _Node(RedisServer):
    def defaults(self):
        self.bus_port = self.reserve_port()
        return super().defaults() | {"cluster_enabled": "yes", "cluster_port": self.bus_port}

    @property
    def id(self):
        return self.command("CLUSTER", "MYID")


class SlotMove:
    """Begins when made. Between that and finish(), the slot's keys are split over two nodes."""

    def __init__(self, cluster, slot):
        self._nodes, self.slot = cluster.nodes, slot
        self.origin = cluster.owner(slot)
        self.target = self._nodes[(self._nodes.index(self.origin) + 1) % len(self._nodes)]
        self.target.command("CLUSTER", "SETSLOT", slot, "IMPORTING", self.origin.id)
        self.origin.command("CLUSTER", "SETSLOT", slot, "MIGRATING", self.target.id)

    def move_keys(self, most=None):
        while keys := self.origin.command("CLUSTER", "GETKEYSINSLOT", self.slot, most or 1000):
            self.origin.command(
                "MIGRATE", "127.0.0.1", self.target.port, "", 0, 30_000, "KEYS", *keys
            )
            if most:
                return

    def finish(self):
        self.move_keys()
        # The target must outbid every epoch, or the origin's gossip can take the slot back, and
        # the two then redirect to each other.
        wait_until(self._epochs_are_known, "the nodes to agree on their epochs")
        others = [node for node in self._nodes if node is not self.target]
        for node in [self.target, *others]:
            node.command("CLUSTER", "SETSLOT", self.slot, "NODE", self.target.id)

    def _epochs_are_known(self):
        def epochs(node):
            lines = node.command("CLUSTER", "NODES").splitlines()
            return {fields[0]: fields[6] for fields in map(str.split, lines)}

        first, *others = map(epochs, self._nodes)
        return all(other == first for other in others)


class Cluster(contextlib.ExitStack):
    def __init__(self, size=3):
        super().__init__()
        with contextlib.ExitStack() as stack:
            self.nodes = [stack.enter_context(_Node()) for _ in range(size)]
            for index, node in enumerate(self.nodes):
                first, end = SLOTS * index // size, SLOTS * (index + 1) // size
                node.command("CLUSTER", "SET-CONFIG-EPOCH", index + 1)
                node.command("CLUSTER", "ADDSLOTSRANGE", first, end - 1)
                for other in self.nodes[:index]:
                    node.command("CLUSTER", "MEET", "127.0.0.1", other.port, other.bus_port)
            self.wait_until_whole()
            self.push(stack.pop_all())

    def wait_until_whole(self):
        wait_until(
            lambda: all("cluster_state:ok" in n.command("CLUSTER", "INFO") for n in self.nodes),
            "the cluster to form",
        )

    def config(self):
        return {"cluster": {"addresses": [node.address for node in self.nodes]}}

    def slots_in_use(self, pattern="*"):
        keys = [key for node in self.nodes for key in node.command("KEYS", pattern)]
        return sorted({self.nodes[0].command("CLUSTER", "KEYSLOT", key) for key in keys})

    def owner(self, slot):
        def owns(node):
            ranges = node.command("CLUSTER", "SLOTS")
            return any(low <= slot <= high and at[1] == node.port for low, high, at, *_ in ranges)

        return next(filter(owns, self.nodes))

    def begin_move(self, slot):
        return SlotMove(self, slot)
