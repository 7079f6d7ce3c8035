"""Runs scans and faults together on one kind of Redis, and judges the scans."""

import collections
import random
import threading
import time

import charges
import job_oracle
import oracle
import plan
import tree_oracle
import tree_plan
from agent import PATIENCE, Agent
from faults import STAGES, WAITING
from fleet import Fleet
from harness.waiting import wait_until
from job import Crew
from tree_agent import TreeAgent
from tree_truth import TreeTruth
from truth import Truth

MOST_AT_ONCE = 60
TREE_EVERY = 3  # One scan in so many has many walks.
AFTERMATH = 5  # Seconds after a fault has healed in which a commit may still fail.


class Stage:
    def __init__(self, name, seed):
        self.name, self.seed = name, seed
        self.counts = collections.Counter()  # By heading and label.
        self.violations = []
        self._dice = random.Random(f"{seed} faults {name}")
        self._agents = []
        self._threads = []
        self._jobs = {}  # By tag, as are the accounts.
        self._accounts = {}
        self._fault_spans = []

    def run(self, batches):
        """Each batch is a number of scans that start just before a fault. Its last is fast."""
        make_store, faults = STAGES[self.name]
        with Fleet(make_store, waits=self.name == WAITING) as fleet:
            for turn, batch in enumerate(batches):
                if any(
                    each.stuck for each in [*fleet.stories.values(), *self._jobs.copy().values()]
                ):
                    break  # The run has failed, and each further batch could wait as long.
                for _ in range(batch - 1):
                    self._start_scan(fleet, fast=False)
                self._inject(fleet, faults[turn % len(faults)])
            for thread in self._threads:
                thread.join()
            for agent in self._agents:
                if agent.story.scan_id:
                    agent.deadline = time.monotonic() + PATIENCE
                    self._accounts[agent.plan.tag] = charges.read_account(agent)
        for agent in self._agents:
            self._judge_scan(fleet, agent.truth, agent.story)
            if agent.plan.tag in self._jobs:
                self._judge_job(fleet, agent.truth, agent.story)

    def _running(self):
        return sum(thread.is_alive() for thread in self._threads)

    def _start_scan(self, fleet, fast):
        while self._running() >= MOST_AT_ONCE:
            time.sleep(0.05)
        tag = f"{self.name}-{len(self._threads)}"
        dice = random.Random(f"{self.seed} plan {tag}")
        if fast or dice.randrange(TREE_EVERY):
            truth = Truth((plan.draw_fast if fast else plan.draw)(tag, dice), self.seed)
            agent = Agent(fleet, truth, self.seed)
        else:
            truth = TreeTruth(tree_plan.draw(tag, dice), self.seed)
            agent = TreeAgent(fleet, truth, self.seed)
        fleet.upstream.truths[tag], fleet.stories[tag] = truth, agent.story
        self._agents.append(agent)
        self._threads.append(threading.Thread(target=self._play, args=(agent,), daemon=True))
        self._threads[-1].start()
        return agent

    def _play(self, agent):
        agent.run()
        if agent.plan.works and agent.story.finished:
            agent.deadline = time.monotonic() + PATIENCE
            crew = Crew(agent, self.seed)
            self._jobs[agent.plan.tag] = crew.job
            crew.run()

    def _inject(self, fleet, fault):
        # Some strike while scans are being created, and others well into their walks.
        time.sleep(self._dice.uniform(0, 0.3))
        fast = self._start_scan(fleet, fast=True)
        # If the machine is quick enough, it strikes while that scan is charged ahead.
        run, soon = self._dice.randint(9, 12), time.monotonic() + 1.5
        while fast.truth.quick_run < run and time.monotonic() < soon:
            time.sleep(0.005)
        wait_until(lambda: fleet.upstream.in_flight() or not self._running(), "a request", 300)
        fleet.check_alive()
        overlapping = bool(fleet.upstream.overlapping())
        start = time.monotonic()
        fault(fleet, self._dice)
        self._fault_spans.append((start, time.monotonic()))
        self.counts["faults", "in all"] += 1
        self.counts["faults", "with several requests of one scan in flight"] += overlapping
        self.counts["faults", "with WAIT"] += fleet.waits
        self.counts["faults", fault.__name__.replace("_", " ")] += 1

    def _note(self, violations, truth, story):
        for kind, detail in violations:
            self.counts["violations", kind] += 1
            where = f"scan {story.scan_id} with seed {self.seed}, {truth.plan}"
            self.violations.append(f"{kind}: {detail}\n  {where}")

    def _met_fault(self, span, aftermath=0):
        return any(
            start <= span.ended and span.began <= end + aftermath
            for start, end in self._fault_spans
        )

    def _judge_job(self, fleet, truth, story):
        job = self._jobs[truth.plan.tag]
        # The seal may find the scan taken back from where its caller left it.
        lost_writes = fleet.lost_writes_during(story.began, job.ended)
        lost_claims = fleet.lost_writes_during(job.began, job.ended) and not fleet.waits
        found = job_oracle.violations(
            job, story.stops[-1], truth.wanted(), lost_writes, lost_claims
        )
        self._note(found, truth, story)
        for label, count in {
            "in all": 1,
            "running during a fault": self._met_fault(job),
            "of many walks": isinstance(truth, TreeTruth),
            "actions": len(job.actions),
            "items settled in doubt": job.settled,
            "items set aside": job.counts.get("set_aside", 0),
        }.items():
            self.counts["worklists", label] += count
        if lost_writes:
            heading = "allowed after lost writes"
            self.counts.update((heading, reason) for reason in job.errors)
            self.counts[heading, "actions repeated"] += len(job.actions) - len(set(job.actions))

    def _judge_scan(self, fleet, truth, story):
        is_tree = isinstance(truth, TreeTruth)
        lost_writes = fleet.lost_writes_during(story.began, story.ended)
        lost_charges = lost_writes and not fleet.waits
        violations = tree_oracle.violations if is_tree else oracle.violations
        self._note(violations(truth, story, lost_writes), truth, story)
        account = self._accounts.get(truth.plan.tag)
        if account:
            may_leave_ahead = not is_tree and self._met_fault(story, AFTERMATH)
            found = charges.violations(truth, account, lost_charges, may_leave_ahead)
            self._note(found, truth, story)

        last = story.stops[-1] if story.finished else None
        for label, count in {
            "in all": 1,
            "running during a fault": self._met_fault(story),
            "running while writes were lost": lost_writes,
            "in the background": truth.plan.background,
            "over a changing collection": not is_tree and truth.plan.changes,
            "of many walks": is_tree,
            "with response rules": not is_tree and truth.plan.source == "ruled",
            "resumed": story.resumptions > 0,
            "exhaustive": bool(last and last.exhaustive),
        }.items():
            self.counts["scans", label] += count
        self.counts["endings", last.reason if last else "none"] += 1
        if is_tree:
            gaps = {gap for stop in story.stops for gap in stop.gaps}
            self.counts.update(("gaps", reason) for _, reason in gaps)
        self.counts["traffic", "upstream requests"] += truth.requests
        self.counts["traffic", "records delivered"] += sum(map(len, story.readings))
        self.counts["traffic", "calls repeated"] += story.retried_calls
        journal = account and account.journal or []
        self.counts["traffic", "requests left unknown"] += journal.count(charges.UNKNOWN)
        self.counts["traffic", "requests left charged ahead"] += journal.count(charges.AHEAD)
        heading = "allowed after lost writes"
        if lost_writes:
            self.counts.update((heading, r) for r in story.errors if r in oracle.LOUD_LOSSES)
        if lost_charges:
            self.counts[heading, "scans with lost charges"] += any(
                oracle.overspending(truth, story)
            )
            self.counts[heading, "scans past a budget"] += bool(truth.overspent)
