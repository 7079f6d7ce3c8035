"""Compares what a caller was told with the truth."""

from collections.abc import Iterator
from typing import Any

from agent import Stop, Story
from rules import FLAWS
from truth import is_kept

FALSE_ALL = "false exhaustive"
HOLE = "silent hole"
REPEAT = "repeat"
OVERSPENT = "request past a budget or uncharged"
WRONG_RECORD = "wrong record"
WRONG_COVERAGE = "wrong coverage"
UNEXPLAINED = "unexplained error or stop"
STUCK = "stuck scan"
UNACCOUNTED = "charge that the journal does not explain"
ACTED_TWICE = "item acted on twice"
WRONG_WORKLIST = "wrong worklist"
KINDS = [FALSE_ALL, HOLE, REPEAT, OVERSPENT, UNACCOUNTED, WRONG_RECORD, WRONG_COVERAGE]
KINDS += [ACTED_TWICE, WRONG_WORKLIST, UNEXPLAINED, STUCK]

LOUD_LOSSES = {"INVALID_REF", "STATE_LOST", "SCAN_NOT_FOUND"}
LIMIT_STOPS = {
    "max_pages": "PAGE_LIMIT_EXCEEDED",
    "max_records": "RECORD_LIMIT_EXCEEDED",
    "max_requests": "REQUEST_LIMIT_EXCEEDED",
}


def violations(truth, story, lost_writes):
    """Yields (kind, detail). `lost_writes`: the scan was running while a failover lost some."""
    for ids in story.readings:
        yield from _check_reading(truth, ids)
    for stop in story.stops:
        yield from _check_claim(truth, stop)
        yield from check_counts(stop)
    if story.finished:
        yield from _check_ending(truth.plan, story.stops[-1])
    yield from check_story(truth, story, lost_writes)


def check_story(truth: Any, story: Story, lost_writes: bool) -> Iterator[tuple[str, str]]:
    """What must hold of any scan, of one walk or many."""
    if story.foreign_records:
        yield WRONG_RECORD, f"{story.foreign_records} records of another scan"
    if story.stuck:
        yield STUCK, f"it never ended, after {truth.requests} requests"
    elif not story.finished and not story.errors:
        yield UNEXPLAINED, "its caller failed"
    for reason in story.errors:
        if not (lost_writes and reason in LOUD_LOSSES):
            yield UNEXPLAINED, f"a call failed with {reason}"
    if not lost_writes:
        yield from ((OVERSPENT, detail) for detail in overspending(truth, story))
        if story.changed_replies:
            yield WRONG_RECORD, "one reference gave different records"


def overspending(truth, story):
    """By upstream's count, which a failover that lost charges may push past the service's."""
    yield from truth.overspent[:1]
    counts = [(stop.requests_seen, stop.used["max_requests"]) for stop in story.stops]
    if story.finished:
        # This count is taken when the replicas have gone, so it has what came after the stop.
        counts.append((truth.requests, story.stops[-1].used["max_requests"]))
    for seen, charged in counts:
        if seen > charged:
            yield f"upstream saw {seen} requests, and {charged} were charged"


def _check_reading(truth, ids):
    plan, held = truth.plan, set(ids)
    if len(held) < len(ids):
        yield REPEAT, f"{sorted(number for number in held if ids.count(number) > 1)} came twice"
    unwanted = {number for number in held if plan.only_kept and not is_kept(number)}
    if wrong := (held - truth.served) | unwanted:
        yield WRONG_RECORD, f"{sorted(wrong)} were never served, or do not match"
    # Counting through a collection that changes does skip records, and promises nothing else.
    if ids and (plan.stable or not plan.changes):
        furthest = max(ids)
        owed = truth.wanted() - ({truth.flawed_id} if plan.flaw == "skipped" else set())
        if skipped := sorted(number for number in owed - held if number < furthest):
            yield HOLE, f"{skipped} were skipped"


def _check_claim(truth, stop):
    if stop.exhaustive and (missing := truth.wanted() - set(stop.ids)):
        yield FALSE_ALL, f"{sorted(missing)} are missing"
    if stop.exhaustive and stop.reason != "END_OF_COLLECTION":
        yield FALSE_ALL, f"it stopped with {stop.reason}"
    if stop.exhaustive and truth.flaw:
        yield FALSE_ALL, f"upstream signalled {truth.flaw}"


def check_counts(stop: Stop) -> Iterator[tuple[str, str]]:
    if len(stop.ids) != stop.kept:
        kind = HOLE if len(stop.ids) < stop.kept else REPEAT
        yield kind, f"the scan kept {stop.kept} records, and its caller got {len(stop.ids)}"
    for limit, used in stop.used.items():
        if used > stop.budget[limit]:
            yield OVERSPENT, f"the status has {used} against {limit} of {stop.budget[limit]}"


def limits_reached(plan: Any, stop: Stop) -> set[str]:
    """The reason of the limit that the scan may end at, if it has used that up."""
    reached = plan.tight and not plan.resumes and stop.used[plan.tight] >= plan.allowance
    return {LIMIT_STOPS[plan.tight]} if reached else set()


def _check_ending(plan, stop):
    """A service that gave up at each fault, or never claimed anything, would pass the rest."""
    expected = {"COUNT_MISMATCH" if plan.source == "truncated" else "END_OF_COLLECTION"}
    if plan.flaw not in ("", "locked"):
        expected = {FLAWS[plan.flaw]}
    if plan.changes and not plan.stable:
        expected |= {"COUNT_MISMATCH", "NO_PROGRESS"}
    if stop.reason not in expected | limits_reached(plan, stop):
        yield UNEXPLAINED, f"it stopped with {stop.reason}"
    provable = (plan.stable and not plan.verify) or (plan.verify and not plan.changes)
    if stop.reason == "END_OF_COLLECTION" and provable and not stop.exhaustive:
        yield UNEXPLAINED, "it had the evidence, and is not exhaustive"
