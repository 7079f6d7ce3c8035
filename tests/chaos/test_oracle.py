"""The oracle must notice each thing that it looks for, or a passing run means nothing.

usage: python3 -B tests/chaos/test_oracle.py
"""

import sys
import unittest
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "fleet"))

import oracle
from agent import Stop, Story
from plan import Plan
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


if __name__ == "__main__":
    unittest.main()
