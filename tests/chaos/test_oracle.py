"""The oracle must notice each thing that it looks for, or a passing run means nothing.

usage: python3 -B tests/chaos/test_oracle.py
"""

import sys
import unittest
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).resolve().parents[1] / "fleet"))

import charges
import job_oracle
import oracle
import tree_oracle
from agent import Stop, Story
from job import Job
from plan import Plan
from tree_agent import TreeStop
from tree_plan import TreePlan
from tree_truth import TreeTruth
from truth import Truth

ALL = [100, 200, 300, 400]


def judge(ids=ALL, requests=2, lost_writes=False, errors=(), plan=None, **stop):
    """The kinds of violation in a scan that is sound but for the arguments."""
    truth = Truth(Plan("tag", size=len(ALL), **(plan or {})), seed=0)
    truth.served.update(ALL)
    for position in range(requests):
        truth.note_request(position)
    sound = {
        "reason": "END_OF_COLLECTION",
        "exhaustive": True,
        "kept": len(ids),
        "used": {"max_requests": 2},
        "budget": truth.budget,
        "requests_seen": 2,
        "ids": ids,
    }
    story = Story(readings=[ids], stops=[Stop(**sound | stop)], errors=errors, finished=True)
    return {kind for kind, _ in oracle.violations(truth, story, lost_writes)}


class OracleTest(unittest.TestCase):
    def test_a_sound_scan_passes(self):
        self.assertEqual(judge(), set())

    def test_lost_writes_excuse_no_wrong_records(self):
        self.assertEqual(judge(ALL[:-1], lost_writes=True), {oracle.FALSE_ALL})
        self.assertEqual(judge(ALL[1:], lost_writes=True), {oracle.FALSE_ALL, oracle.HOLE})
        self.assertEqual(judge([*ALL, 400], lost_writes=True), {oracle.REPEAT})
        self.assertEqual(judge([*ALL, 500], lost_writes=True), {oracle.WRONG_RECORD})

    def test_a_kept_record_must_be_delivered(self):
        self.assertEqual(judge(kept=len(ALL) + 1), {oracle.HOLE})

    def test_only_lost_writes_excuse_an_uncharged_request(self):
        self.assertEqual(judge(requests=3), {oracle.OVERSPENT})
        self.assertEqual(judge(requests=3, lost_writes=True), set())

    def test_upstream_counts_the_pages_itself(self):
        self.assertEqual(
            judge(plan={"tight": "max_pages", "allowance": 1, "resumes": True}), {oracle.OVERSPENT}
        )

    def test_only_lost_writes_excuse_a_loud_loss(self):
        self.assertEqual(judge(errors=["INVALID_REF"]), {oracle.UNEXPLAINED})
        self.assertEqual(judge(errors=["INVALID_REF"], lost_writes=True), set())
        self.assertEqual(judge(errors=["INTERNAL"], lost_writes=True), {oracle.UNEXPLAINED})

    def test_giving_up_does_not_pass(self):
        self.assertEqual(judge(exhaustive=False), {oracle.UNEXPLAINED})
        self.assertEqual(judge(exhaustive=False, reason="INVALID_PAGE"), {oracle.UNEXPLAINED})

    def test_a_signal_must_end_the_scan_as_its_rule_says(self):
        plan, ids = {"source": "ruled", "flaw": "skipped"}, [100, 200, 400]
        self.assertEqual(
            judge(ids, plan=plan, exhaustive=False, reason="UPSTREAM_INCOMPLETE"), set()
        )
        self.assertEqual(judge(ids, plan=plan, exhaustive=False), {oracle.UNEXPLAINED})
        self.assertIn(oracle.FALSE_ALL, judge(plan=plan))
        self.assertEqual(judge(plan=plan | {"flaw": "locked"}), {oracle.FALSE_ALL})

    def test_only_a_page_that_was_asked_for_again_excuses_a_request_sent_ahead(self):
        for changes, positions, overspent in (
            (True, "ABAC", False),
            (True, "ABC", True),
            (True, "ABACD", True),
            (False, "ABAC", True),
        ):
            truth = Truth(Plan("tag", changes=changes, tight="max_pages", allowance=2), seed=0)
            for position in positions:
                truth.note_request(position)
            self.assertEqual(bool(truth.overspent), overspent, positions)


def judge_charges(journal, seen, charged=None, lost_charges=False, may_leave_ahead=True):
    truth = Truth(Plan("tag", tight="max_requests", allowance=4), seed=0)
    for position in range(seen):
        truth.note_request(position)
    account = charges.Account(seen, len(journal) if charged is None else charged, journal)
    return {kind for kind, _ in charges.violations(truth, account, lost_charges, may_leave_ahead)}


class ChargesTest(unittest.TestCase):
    def test_a_crash_may_leave_a_request_in_flight_and_one_ahead_sent_or_not(self):
        for seen in 1, 2, 3:
            journal = [charges.ANSWERED, charges.AHEAD, charges.UNKNOWN]
            self.assertEqual(judge_charges(journal, seen), set())

    def test_with_no_fault_a_charge_ahead_is_given_back(self):
        found = judge_charges([charges.ANSWERED, charges.AHEAD], seen=1, may_leave_ahead=False)
        self.assertEqual(found, {oracle.UNACCOUNTED})

    def test_the_journal_explains_every_charge(self):
        for journal, charged in (
            ([charges.ANSWERED], 2),
            ([charges.ANSWERED] * 2, 2),
            ([charges.AHEAD] * 2, 2),
        ):
            found = judge_charges(journal, seen=1, charged=charged, lost_charges=True)
            self.assertEqual(found, {oracle.UNACCOUNTED})

    def test_only_lost_charges_excuse_spending_more(self):
        for journal, seen in ([charges.ANSWERED], 2), ([charges.ANSWERED] * 5, 5):
            self.assertEqual(judge_charges(journal, seen), {oracle.OVERSPENT})
            self.assertEqual(judge_charges(journal, seen, lost_charges=True), set())


ACTIONS = [(1, "key-1"), (2, "key-2")]
STATES = [(1, "RECEIPTED"), (2, "RECEIPTED"), (3, "SET_ASIDE")]


def judge_job(wanted=(1, 2), lost_writes=False, lost_claims=False, **changes):
    """Of three records, the last was gone by the time of the seal."""
    sound = {
        "gone": {3},
        "exhaustive": True,
        "actions": ACTIONS,
        "states": STATES,
        "counts": {"total": 3, "done": 2, "set_aside": 1},
        "finished": True,
    }
    job = Job(**sound | changes)
    stop = Stop("END_OF_COLLECTION", job.exhaustive, 3, {}, {}, 1, ids=[1, 2, 3])
    found = job_oracle.violations(job, stop, set(wanted), lost_writes or lost_claims, lost_claims)
    return {kind for kind, _ in found}


class JobOracleTest(unittest.TestCase):
    def test_a_sound_job_passes(self):
        self.assertEqual(judge_job(), set())

    def test_only_a_lost_claim_excuses_acting_twice_and_only_with_the_same_key(self):
        self.assertEqual(judge_job(actions=ACTIONS * 2, lost_writes=True), {oracle.ACTED_TWICE})
        self.assertEqual(judge_job(actions=ACTIONS * 2, lost_claims=True), set())
        rekeyed = [*ACTIONS, (1, "another")]
        self.assertEqual(judge_job(actions=rekeyed, lost_claims=True), {oracle.WRONG_WORKLIST})

    def test_a_worklist_is_no_surer_than_its_scan(self):
        self.assertEqual(judge_job(wanted=(1, 2, 4), lost_claims=True), {oracle.FALSE_ALL})
        self.assertEqual(judge_job(exhaustive=False), {oracle.FALSE_ALL})
        self.assertEqual(judge_job(exhaustive=False, awaited_approval=True), set())

    def test_its_items_and_counts_tell_what_was_done(self):
        for wrong in (
            {"actions": ACTIONS[:1]},
            {"gone": {2, 3}},
            {"gone": set(), "actions": [*ACTIONS, (3, "key-3")]},
            {"wanted": (1, 2, 3)},
            {"states": STATES[::-1]},
            {"counts": {"total": 3, "done": 3}},
        ):
            with self.subTest(wrong):
                self.assertEqual(judge_job(**wrong), {oracle.WRONG_WORKLIST})

    def test_giving_up_does_not_pass(self):
        self.assertEqual(judge_job(finished=False, stuck=True), {oracle.STUCK})
        self.assertEqual(judge_job(finished=False, errors=["WRONG_STATE"]), {oracle.UNEXPLAINED})
        self.assertEqual(judge_job(errors=["WRONG_STATE"], lost_claims=True), set())


# One organisation, whose first repository has two hooks and whose second has none.
SIZES = {(): 1, (1,): 2, (1, 1): 2, (1, 2): 0}
HOOKS = [(1, 1, 1), (1, 1, 2)]
USED = {"max_requests": 4, "max_pages": 4}


def coverage(**counts: int) -> dict[str, int]:
    return {"walks": 4, "exhaustive": 4, "unproven": 0, "failed": 0, "pending": 0} | counts


def judge_tree(
    ids: list = HOOKS,
    requests: int = 4,
    lost_writes: bool = False,
    garbled: tuple[str, ...] = (),
    plan: dict | None = None,
    **stop: Any,
) -> set[str]:
    """As judge, for a scan of many walks."""
    truth = TreeTruth(TreePlan("tag", SIZES, **(plan or {})), seed=0)
    for path in SIZES:
        truth.page({"limit": "3", **dict(zip(("org", "repo"), map(str, path)))})
    for position in range(requests):
        truth.note_request(position)
    sound = {
        "reason": "END_OF_COLLECTION",
        "exhaustive": True,
        "kept": len(ids),
        "used": USED,
        "budget": truth.budget,
        "requests_seen": 4,
        "ids": ids,
        "coverage": coverage(),
        "gaps": [],
        "ended": truth.ended,
    }
    story = Story(readings=[ids], stops=[TreeStop(**sound | stop)], garbled=garbled, finished=True)
    return {kind for kind, _ in tree_oracle.violations(truth, story, lost_writes)}


def judge_denied(ids: list = HOOKS, plan: dict | None = None, **changes: Any) -> set[str]:
    """Likewise, where the hooks of the second repository are denied."""
    sound = {
        "reason": "INCOMPLETE_COVERAGE",
        "exhaustive": False,
        "coverage": coverage(exhaustive=3, failed=1),
        "gaps": [((1, 2), "UPSTREAM_DENIED")],
    }
    return judge_tree(ids, plan={"defects": {(1, 2): "denied"}} | (plan or {}), **sound | changes)


class TreeOracleTest(unittest.TestCase):
    def test_sound_scans_pass(self) -> None:
        self.assertEqual(judge_tree(), set())
        self.assertEqual(judge_tree([(1, 2), (1, 1)], plan={"attaches": True}), set())
        self.assertEqual(judge_denied(), set())

    def test_lost_writes_excuse_no_wrong_records(self) -> None:
        self.assertEqual(judge_tree(HOOKS[:1], lost_writes=True), {oracle.FALSE_ALL})
        self.assertEqual(judge_tree(HOOKS[::-1], lost_writes=True), {oracle.HOLE})
        self.assertEqual(judge_tree(HOOKS * 2, lost_writes=True), {oracle.REPEAT})
        self.assertEqual(judge_tree([*HOOKS, (1, 2, 1)], lost_writes=True), {oracle.WRONG_RECORD})
        self.assertEqual(judge_tree(garbled=("{}",), lost_writes=True), {oracle.WRONG_RECORD})

    def test_a_kept_record_must_be_delivered(self) -> None:
        self.assertEqual(judge_tree(kept=len(HOOKS) + 1), {oracle.HOLE})

    def test_a_denied_list_is_not_an_empty_one(self) -> None:
        plan = {"attaches": True, "only_empty": True}
        self.assertEqual(judge_denied([], plan), set())
        self.assertEqual(judge_denied([(1, 2)], plan), {oracle.WRONG_RECORD})
        self.assertEqual(judge_denied([(1, 1)], plan), {oracle.WRONG_RECORD})

    def test_all_needs_every_walk(self) -> None:
        self.assertEqual(judge_denied(exhaustive=True), {oracle.FALSE_ALL})
        self.assertEqual(judge_tree(coverage=coverage(walks=3, exhaustive=3)), {oracle.FALSE_ALL})

    def test_an_exhaustive_walk_was_served_to_its_end(self) -> None:
        self.assertIn(oracle.FALSE_ALL, judge_denied(coverage=coverage(), gaps=[]))

    def test_whatever_is_missing_lies_under_a_gap(self) -> None:
        self.assertEqual(judge_denied(HOOKS[:1]), {oracle.HOLE})
        unnamed = coverage(walks=3, exhaustive=3)
        self.assertEqual(judge_denied(coverage=unnamed, gaps=[]), {oracle.HOLE})

    def test_coverage_adds_up(self) -> None:
        for wrong in (
            {"coverage": coverage(exhaustive=2, failed=1)},
            {"coverage": coverage(exhaustive=2, failed=2)},
            {"coverage": coverage(walks=5, exhaustive=3, failed=1, pending=1)},
            {"coverage": coverage(exhaustive=2, failed=2), "gaps": [((1, 2), "RATE_LIMITED")] * 2},
        ):
            with self.subTest(wrong):
                self.assertEqual(judge_denied(**wrong), {oracle.WRONG_COVERAGE})

    def test_a_gap_gives_its_true_reason(self) -> None:
        self.assertEqual(judge_denied(gaps=[((1, 2), "CURSOR_REPEATED")]), {oracle.UNEXPLAINED})

    def test_one_budget_holds_for_all_walks(self) -> None:
        self.assertEqual(judge_tree(requests=5), {oracle.OVERSPENT})
        self.assertEqual(judge_tree(used=USED | {"max_pages": 2}), {oracle.OVERSPENT})
        self.assertEqual(
            judge_tree(plan={"tight": "max_pages", "allowance": 3}), {oracle.OVERSPENT}
        )
        past_the_limit = {"tight": "max_requests", "allowance": 3}
        self.assertEqual(judge_tree(plan=past_the_limit, budget=USED), {oracle.OVERSPENT})

    def test_giving_up_does_not_pass(self) -> None:
        self.assertEqual(judge_tree(exhaustive=False), {oracle.UNEXPLAINED})
        self.assertEqual(judge_denied(plan={"mended": True}), {oracle.UNEXPLAINED})


if __name__ == "__main__":
    unittest.main()
