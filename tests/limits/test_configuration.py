"""The limits on the configuration file, in docs/api.md and docs/configuration.md."""

import json
import tempfile
import unittest
from pathlib import Path

from support import run_command

# isort: split
from harness.service import Secret, key, principal, write_config

SOURCE = {"url": "http://127.0.0.1/items", "records": "/data", "pagination": {"style": "link"}}
# `check` connects to nothing.
REDIS = {"url": "redis://127.0.0.1"}


def with_source(**keys):
    return {"sources": {"items": SOURCE | keys}}


def with_body(yaml):
    """The body is the one place that takes any structure. It starts at the fourth level."""
    return json.dumps(with_source(method="POST", body="BODY")).replace('"BODY"', yaml)


class Configuration(unittest.TestCase):
    def check(self, config):
        """`config` is the file's text, or its keys."""
        with tempfile.TemporaryDirectory() as folder:
            keys = {} if isinstance(config, str) else with_source() | config
            path = write_config(Path(folder), keys)
            if not keys:
                Path(path).write_text(config)
            return run_command("check", "--config", path)

    def assertRefused(self, config, saying):
        result = self.check(config)
        self.assertEqual(result.returncode, 2, result.stderr[:500])
        self.assertRegex(result.stderr, saying)

    def assertEdge(self, make, within, beyond, saying):
        result = self.check(make(within))
        self.assertEqual(result.returncode, 0, result.stderr[:500])
        self.assertRefused(make(beyond), saying)

    def assertLimit(self, limit, make, saying):
        self.assertEdge(make, limit, limit + 1, saying)

    def test_size_of_the_file(self):
        start = json.dumps(with_source()) + "\n#"
        self.assertLimit(10_000_000, lambda n: start.ljust(n, "x"), "10 MB|10,?000,?000")

    def test_an_endless_file(self):
        result = run_command("check", "--config", "/dev/zero")
        self.assertEqual(result.returncode, 2)
        self.assertRegex(result.stderr, "10 MB|10,?000,?000")

    def test_nesting(self):
        def of_depth(depth):
            return with_body("[" * (depth - 4) + "1" + "]" * (depth - 4))

        self.assertLimit(64, of_depth, "nest|deep")
        self.assertRefused(of_depth(100_000), "config.yaml:1")

    def test_aliases_that_expand_past_the_limit(self):
        text = f"[&text {'x' * 1_000_000}{', *text' * 200}]"
        levels = (f"&a{n + 1} [{', '.join([f'*a{n}'] * 10)}]" for n in range(12))
        for body in text, f"[&a0 x, {', '.join(levels)}]":
            self.assertRefused(with_body(body), "alias")
        self.assertRefused(with_body("&self [*self]"), "alias|nest|deep")

    def test_a_name(self):
        self.assertLimit(128, lambda n: {"sources": {"x" * n: SOURCE}}, "128")

    def test_page_size(self):
        for name in "max", "default":
            self.assertLimit(
                1_000_000,
                lambda n, name=name: with_source(page_size={"to": "limit", name: n}),
                f"page_size.{name}.*1,?000,?000",
            )

    def test_retry_counts(self):
        for name in "transient", "rate_limited":
            self.assertLimit(100, lambda n, k=name: with_source(retry={k: n}), f"{name}.*100")

    def test_replicas_to_wait_for(self):
        self.assertLimit(
            100,
            lambda n: {"redis": REDIS | {"wait": {"replicas": n}}, "keys": [key(1)]},
            "replicas.*100",
        )

    def test_budget_counts(self):
        for name, limit in ("max_pages", 10**7), ("max_requests", 10**8), ("max_records", 10**9):
            self.assertLimit(
                limit, lambda n, k=name: {"budget": {"ceiling": {k: n}}}, f"{name}.*{limit}"
            )

    def test_other_counts(self):
        for name, make in {
            "requests": lambda n: with_source(rate={"requests": n, "per": "1s"}),
            "max_open_scans": lambda n: {"principals": {"a": principal("a", max_open_scans=n)}},
            "result_window": lambda n: with_source(
                pagination={"style": "link", "result_window": n}
            ),
        }.items():
            with self.subTest(name):
                self.assertLimit(2_000_000_000, make, f"{name}.*2000000000")

    def test_durations(self):
        self.assertEdge(lambda d: {"retention": d}, "3650d", "3654d", "retention.*(ten|10) years")

    def test_the_shortest_lease(self):
        self.assertEdge(lambda d: {"lease": d}, "100ms", "99ms", "lease.*100 ?ms")

    def test_export_window(self):
        self.assertLimit(
            3600,
            lambda n: {"principals": {"a": principal("a", export_window=f"{n}s")}},
            "export_window.*(1 ?h|hour)",
        )

    def test_the_shortest_token(self):
        self.assertEdge(
            lambda n: {"principals": {"a": {"token": Secret("x" * n)}}}, 16, 15, "token.*16"
        )

    def test_the_length_of_a_key(self):
        for wrong in 62, 66:
            self.assertEdge(
                lambda n: {"keys": [{"id": "k", "secret": Secret("a" * n)}]},
                64,
                wrong,
                "secret.*64",
            )

    def test_max_page_bytes_only_lowers(self):
        self.assertLimit(16_000_000, lambda n: with_source(max_page_bytes=n), "max_page_bytes.*16")


if __name__ == "__main__":
    unittest.main()
