"""The faults. Each takes a fleet and dice, and has healed when it returns."""

import time

from fleet import LEASE, NAMES
from harness.redis_cluster import Cluster
from harness.redis_sentinel import SentinelGroup
from harness.redis_server import RedisServer
from harness.waiting import wait_until


def _busy_replica(fleet, dice):
    """One that waits for upstream holds a lease, and has a charge that it has not settled."""
    upstream = fleet.upstream
    if upstream.last_fast and dice.random() < 0.6:
        return upstream.last_fast
    return dice.choice(
        upstream.overlapping() or [name for name, _ in upstream.in_flight()] or NAMES
    )


def kill_replica(fleet, dice):
    name = _busy_replica(fleet, dice)
    fleet.replicas[name].kill()
    time.sleep(dice.uniform(0.2, 1.5) * LEASE)
    fleet.restart(name)


def freeze_replica(fleet, dice):
    replica = fleet.replicas[_busy_replica(fleet, dice)]
    replica.freeze()
    time.sleep(dice.uniform(1.5, 3) * LEASE)
    replica.thaw()


def restart_redis(fleet, dice):
    fleet.store.kill()
    time.sleep(dice.uniform(0.1, 1.5) * LEASE)
    fleet.store.start()


def freeze_redis_replica(fleet, dice):
    """With WAIT, writes then fail although the primary has taken them."""
    replica = fleet.store.replica
    replica.freeze()
    time.sleep(dice.uniform(0.7, 1.5) * LEASE)
    replica.thaw()


def move_slot(fleet, dice):
    cluster = fleet.store
    running = [story for story in fleet.stories.values() if story.scan_id and not story.ended]
    pattern = f"*{dice.choice(running).scan_id}*" if running else "*"
    move = cluster.begin_move(dice.choice(cluster.slots_in_use(pattern)))
    # It rests with none, some and all of the scan's keys on the new node.
    for step in (lambda: move.move_keys(1), move.move_keys, move.finish):
        time.sleep(dice.uniform(0.1, 0.6) * LEASE)
        step()


def fail_over(fleet, _dice):
    """The replica has every write when the primary dies, so nothing is excused."""
    old, new = fleet.store.primary, fleet.store.replica
    old.command("CLIENT", "PAUSE", 600_000, "WRITE")
    written = int(old.info()["master_repl_offset"])
    wait_until(lambda: int(new.info()["slave_repl_offset"]) >= written, "the last write")
    old.kill()
    fleet.store.fail_over()
    _rejoin(old, new)


def fail_over_losing_writes(fleet, dice):
    old, new = fleet.store.primary, fleet.store.replica
    start = time.monotonic()
    new.catch_up(old)  # So no write from before the start is lost.
    # With a password that the primary does not take, the replica cannot connect again.
    new.command("CONFIG", "SET", "masterauth", "wrong")
    old.command("CLIENT", "KILL", "TYPE", "replica")
    time.sleep(dice.uniform(0.3, 1))
    if dice.random() < 0.5:
        old.kill()
    fleet.store.fail_over()
    # If it is still alive, there are two primaries until the replicas of the service notice.
    time.sleep(dice.uniform(0, 1))
    old.kill()
    fleet.losses.append((start, time.monotonic()))
    new.command("CONFIG", "SET", "masterauth", "")
    new.command("CONFIG", "REWRITE")
    _rejoin(old, new)


def _rejoin(old, new):
    # A replica from its first moment: as a primary it could take writes and lose them unnoticed.
    with open(old.folder / "redis.conf", "a") as config:
        config.write(f"\nreplicaof 127.0.0.1 {new.port}\n")
    old.start()
    old.catch_up(new)


def _sentinel_group():
    # It fails over only when told to. A failover of its own on a busy machine would lose writes.
    return SentinelGroup(down_after_ms=600_000)


WAITING = "sentinel-wait"

# Each kind of Redis, and the faults that take turns on it.
STAGES = {
    "single": (RedisServer, [restart_redis, kill_replica, freeze_replica]),
    "sentinel": (
        _sentinel_group,
        [fail_over_losing_writes, fail_over, kill_replica, freeze_replica],
    ),
    WAITING: (_sentinel_group, [fail_over_losing_writes, freeze_redis_replica, kill_replica]),
    "cluster": (Cluster, [move_slot, freeze_replica, kill_replica]),
}
