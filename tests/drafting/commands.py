"""A test case that runs the command line, with the binary that PAGEWARDEN names."""

import dataclasses
import json
import os
import re
import subprocess
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "fleet"))

from harness.case import FleetCase
from harness.service import binary
from harness.waiting import PATIENCE


def settings(draft):
    """A draft without its comment lines."""
    return "\n".join(line for line in draft.splitlines() if not line.lstrip().startswith("#"))


def comments(draft):
    return "\n".join(line for line in draft.splitlines() if line.lstrip().startswith("#"))


def counts(imported):
    """How many operations an import says that it drafted and skipped."""
    found = re.search(r"Drafted ([\d,]+) list operations?; skipped ([\d,]+)\.", imported.stderr)
    if not found:
        raise AssertionError(f"no counts in: {imported.stderr}")
    return tuple(int(number.replace(",", "")) for number in found.groups())


@dataclasses.dataclass
class Scan:
    code: int
    records: list
    report: dict

    @property
    def status(self):
        return self.report["status"]

    @property
    def reason(self):
        return self.status["stop"]["reason"].removeprefix("STOP_REASON_")

    @property
    def consistency(self):
        return self.status["consistency"].removeprefix("CONSISTENCY_")

    @property
    def pages(self):
        return self.status["progress"]["pages"]

    def values(self, *path):
        """One field of every record, as text."""
        values = self.records
        for step in path:
            values = [value[step] for value in values]
        return [str(value) for value in values]


class CommandCase(FleetCase):
    """`env` is added to the environment of every command of a test."""

    def setUp(self):
        self.env = {}

    def pagewarden(self, *words, codes=(0,)):
        done = subprocess.run(
            [binary(), *map(str, words)],
            capture_output=True,
            encoding="utf-8",
            env=os.environ | {"no_proxy": "*"} | self.env,
            timeout=2 * PATIENCE,
            check=False,
        )
        self.assertIn(done.returncode, codes, f"{done.stderr[-2000:]}\n{done.stdout[:4000]}")
        return done

    def check(self, draft):
        self.pagewarden("check", "--config", self.file("draft.yaml", draft))

    def sources(self, draft):
        """What `sources` says of each source in a draft, by name."""
        listed = self.pagewarden("sources", "--json", "--config", self.file("draft.yaml", draft))
        lines = listed.stdout.split("\n")[:-1]
        return {source["name"]: source for source in map(json.loads, lines)}

    def walk(self, *words):
        """Runs `scan` or `resume`."""
        report = self.folder / "report.json"
        done = self.pagewarden(*words, "--report", report, codes=(0, 3))
        records = [json.loads(line) for line in done.stdout.split("\n")[:-1]]
        return Scan(done.returncode, records, json.loads(report.read_text()))

    def scan_draft(self, draft, *words, name="items"):
        return self.walk("scan", name, *words, "--all", "--config", self.file("draft.yaml", draft))

    def scan_source(self, source, *words):
        return self.scan_draft(json.dumps({"sources": {"items": source}}), *words)

    def assertReadWhole(self, scan, ids, *path):
        """The scan ended well, and the field at `path` took each of `ids` once."""
        self.assertEqual((scan.code, scan.reason), (0, "END_OF_COLLECTION"), scan.report["text"])
        self.assertEqual(sorted(scan.values(*path)), sorted(map(str, ids)), scan.report["text"])

    def assertPartial(self, scan, reason):
        self.assertEqual((scan.code, scan.reason), (3, reason), scan.report["text"])
        self.assertFalse(scan.status["exhaustive"])
