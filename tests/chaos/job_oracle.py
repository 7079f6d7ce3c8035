"""Compares what a crew did with its scan's records, and with what the worklist says at the end."""

import collections
from collections.abc import Iterator

from agent import Stop
from job import Job
from oracle import ACTED_TWICE, FALSE_ALL, LOUD_LOSSES, STUCK, UNEXPLAINED, WRONG_WORKLIST

Violations = Iterator[tuple[str, str]]

JOB_LOSSES = LOUD_LOSSES | {"WORKLIST_NOT_FOUND", "APPROVAL_REQUIRED", "WRONG_STATE"}


def violations(
    job: Job, stop: Stop, wanted: set, lost_writes: bool, lost_claims: bool
) -> Violations:
    """`stop` is the scan's last, and `wanted` what a true answer to it must hold.

    With WAIT, a failover can lose writes that were read, but no claim or receipt that was given.
    """
    yield from _check_actions(job, lost_claims)
    if job.stuck:
        yield STUCK, "its worklist was never done"
    elif not job.finished and not job.errors:
        yield UNEXPLAINED, "its crew failed"
    for reason in job.errors:
        if not (lost_writes and reason in JOB_LOSSES):
            yield UNEXPLAINED, f"a call on its worklist failed with {reason}"
    if not job.finished:
        return
    listed = [name for name, _ in job.states]
    if job.exhaustive and (missing := sorted(wanted - set(listed))):
        yield FALSE_ALL, f"{missing} are not on its exhaustive worklist"
    if not job.exhaustive and not job.awaited_approval and not lost_writes:
        yield FALSE_ALL, "its worklist is not exhaustive, and needed no approval"
    if not lost_writes and (listed, job.exhaustive) != (stop.ids, stop.exhaustive):
        yield WRONG_WORKLIST, f"it lists {listed}, and the scan gave {stop.ids}"
    yield from _check_states(job, wanted, lost_writes, lost_claims)


def _check_actions(job: Job, lost_claims: bool) -> Violations:
    times = collections.Counter(name for name, _ in job.actions)
    if not lost_claims and (twice := sorted(name for name in times if times[name] > 1)):
        yield ACTED_TWICE, f"{twice}"
    if not len(times) == len(set(job.actions)) == len({key for _, key in job.actions}):
        yield WRONG_WORKLIST, "records and idempotency keys are not one to one"
    if gone := sorted(times.keys() & job.gone):
        yield WRONG_WORKLIST, f"{gone} were handed out, though upstream no longer had them"


def _check_states(job: Job, wanted: set, lost_writes: bool, lost_claims: bool) -> Violations:
    acted = {name for name, _ in job.actions}
    receipted = {name for name, state in job.states if state == "RECEIPTED"}
    aside = {name for name, state in job.states if state == "SET_ASIDE"}
    if idle := sorted(receipted - acted):
        yield WRONG_WORKLIST, f"{idle} have a receipt, and nobody acted on them"
    if not lost_claims and (forgotten := sorted(acted - receipted)):
        yield WRONG_WORKLIST, f"{forgotten} were acted on, and have no receipt"
    if sound := sorted(aside & wanted):
        yield WRONG_WORKLIST, f"{sound} were set aside, though upstream has them"
    counts = {"total": len(job.states), "done": len(receipted), "set_aside": len(aside)}
    if not lost_writes and job.counts != {name: n for name, n in counts.items() if n}:
        yield WRONG_WORKLIST, f"its counts are {job.counts}, and its items make {counts}"
