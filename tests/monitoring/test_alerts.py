"""The alert rules, under promtool and in a real Prometheus that scrapes the real service."""

import json
import re
import subprocess
import sys
import unittest
import urllib.parse
from pathlib import Path

import yaml

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests/fleet"))

from harness.api import message_class
from harness.case import FleetCase
from harness.fetch import fetch
from harness.process import Process, reserve_port
from harness.service import Secret
from harness.waiting import PATIENCE, wait_until
from harness.web import Response

MONITORING = ROOT / "monitoring"
GROUPS = yaml.safe_load((MONITORING / "alerts.yaml").read_text())["groups"]
RULES = [rule for group in GROUPS for rule in group["rules"]]
ALERTS = {rule["alert"] for rule in RULES if "alert" in rule}
EXPRESSIONS = "\n".join(rule["expr"] for rule in RULES)
MANUAL = (ROOT / "docs/operations.md").read_text()
TOKEN = "the-token-of-prometheus"


class Prometheus(Process):
    def __init__(self, port, target):
        super().__init__()
        self._url = f"http://127.0.0.1:{port}"
        job = {
            "job_name": "pagewarden",
            "authorization": {"credentials": TOKEN},
            "static_configs": [{"targets": [target]}],
        }
        config = {
            "global": {"scrape_interval": "1s", "evaluation_interval": "500ms"},
            "rule_files": [str(MONITORING / "alerts.yaml")],
            "scrape_configs": [job],
        }
        (self.folder / "config.yaml").write_text(json.dumps(config))
        command = [
            "prometheus",
            "--config.file=config.yaml",
            "--storage.tsdb.path=data",
            f"--web.listen-address=127.0.0.1:{port}",
        ]
        self.launch(command, lambda: "Server is ready" in self.log)

    def get(self, path):
        return fetch(f"{self._url}/api/v1/{path}").json()["data"]

    def query(self, expression):
        """The labels of each series in the result."""
        result = self.get(f"query?query={urllib.parse.quote(expression)}")["result"]
        return [series["metric"] for series in result]


class PromtoolCase(unittest.TestCase):
    def assertPasses(self, *arguments, text=""):
        run = subprocess.run(
            ["promtool", *arguments],
            cwd=MONITORING,
            input=text,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
            check=False,
        )
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)


class Rules(PromtoolCase):
    def test_they_are_valid(self):
        self.assertPasses("check", "rules", "--lint-fatal", "alerts.yaml")

    def test_the_job_for_kubernetes_is_valid_but_for_its_discovery(self):
        config = yaml.safe_load((MONITORING / "kubernetes.yaml").read_text())
        # Debian's build does not know this key.
        del config["scrape_configs"][0]["kubernetes_sd_configs"]
        self.assertPasses("check", "config", "--syntax-only", "/dev/stdin", text=json.dumps(config))

    def test_their_unit_tests_pass(self):
        self.assertPasses("test", "rules", "alerts_test.yaml")

    def test_each_alert_is_seen_both_firing_and_quiet(self):
        tests = yaml.safe_load((MONITORING / "alerts_test.yaml").read_text())["tests"]
        checks = [check for test in tests for check in test["alert_rule_test"]]
        self.assertEqual(
            {(check["alertname"], "exp_alerts" in check) for check in checks},
            {(alert, fires) for alert in ALERTS for fires in (True, False)},
        )

    def test_the_manual_explains_exactly_these_alerts(self):
        self.assertEqual(set(re.findall(r"^\| `(Pagewarden\w+)`", MANUAL, re.MULTILINE)), ALERTS)

    def test_the_stop_reasons_that_they_name_exist(self):
        reasons = message_class("pagewarden.v1.Stop").DESCRIPTOR.fields_by_name["reason"].enum_type
        named = "|".join(re.findall(r'reason=~?"([^"]+)"', EXPRESSIONS)).split("|")
        for reason in named:
            self.assertIn(f"STOP_REASON_{reason}", reasons.values_by_name)


class Scraped(PromtoolCase, FleetCase):
    def test_prometheus_finds_every_metric_and_raises_an_alert(self):
        service = self.serve(http_listen="127.0.0.1:0", metrics_token=Secret(TOKEN))
        caller = service.caller()
        self.assertWhole(caller.scan())
        self.upstream.intercept = lambda request: Response(status=401)
        caller.scan()
        self.assertPasses("check", "metrics", text=service.fetch("/metrics", token=TOKEN).text)

        port = self.enterContext(reserve_port())
        prometheus = self.enterContext(Prometheus(port, service.http_address))
        wait_until(lambda: prometheus.query("pagewarden_ready == 1"), "a scrape")
        names = set(prometheus.get("label/__name__/values"))
        self.assertEqual(set(re.findall(r"pagewarden_\w+", EXPRESSIONS)) - names, set())
        families = {name.removeprefix("pagewarden_") for name in prometheus.get("metadata")}
        table = MANUAL.partition("\n## Metrics")[2].partition("\n## ")[0]
        self.assertEqual(set(re.findall(r"^\| `(\w+)`", table, re.MULTILINE)), families)

        caller.scan()
        firing = 'ALERTS{alertstate="firing"}'
        (alert,) = wait_until(lambda: prometheus.query(firing), "an alert")
        self.assertEqual((alert["alertname"], alert["source"]), ("PagewardenSourceDenied", "items"))
        loaded = [rule for group in prometheus.get("rules")["groups"] for rule in group["rules"]]
        self.assertEqual([rule["health"] for rule in loaded], ["ok"] * len(RULES))


if __name__ == "__main__":
    unittest.main()
