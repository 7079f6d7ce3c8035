"""The commands that find things, `or` in conditions, and what a wrong setup is told."""

import json
import subprocess
import unittest

from harness.finding import FindingCase
from harness.process import reserve_port
from harness.service import binary, token_of
from harness.waiting import PATIENCE


class CommandCase(FindingCase):
    def command(self, *arguments, name="ann", code=0, server=None):
        """Runs the program as the named principal, and checks its exit code."""
        result = subprocess.run(
            [binary(), *arguments, "--server", server or self.service.address],
            env={"PAGEWARDEN_TOKEN": token_of(name)} if name else {},
            capture_output=True,
            text=True,
            timeout=PATIENCE,
            check=False,
        )
        self.assertEqual(result.returncode, code, result)
        return result

    def column(self, field, *arguments, **options):
        lines = self.command(*arguments, "--format", "jsonl", **options).stdout.splitlines()
        return [json.loads(line)[field] for line in lines]


class Finding(CommandCase):
    def test_list_takes_each_filter(self):
        unproven, throttled = self.make("unproven"), self.make("partial", throttled=True)
        labelled = self.make(label="nightly")
        for flags, expected in (
            (["--verdict", "unproven"], [unproven]),
            (["--throttled"], [throttled]),
            (["--search", "nightly"], [labelled]),
            (["--search", unproven], [unproven]),
            (["--since", "1h"], [labelled, throttled, unproven]),
            (["--since", "1ms"], []),
        ):
            self.assertEqual(self.column("scan_id", "list", *flags), expected, flags)

    def test_a_wrong_value_names_its_flag(self):
        for arguments in (("list", "--verdict"), ("list", "--since"), ("counts", "--since")):
            self.assertIn(arguments[1], self.command(*arguments, "maybe", code=2).stderr)

    def test_counts_puts_the_worst_source_first(self):
        self.make("exhaustive")
        self.make("unproven")
        self.assertEqual(self.column("source", "counts", "--since", "1h"), ["loose", "items"])
        self.assertEqual(self.column("source", "counts", "--since", "1ms"), [])
        self.assertRegex(self.command("counts").stdout, r"(?s)loose.*items")

    def test_worklist_list_finds_those_that_wait(self):
        waiting, ready = self.seal(), self.seal("exhaustive")
        self.assertEqual(self.column("worklist_id", "worklist", "list"), [ready, waiting])
        text = self.command("worklist", "list", "--awaiting-approval", name="approver").stdout
        self.assertIn(waiting, text)
        self.assertNotIn(ready, text)

    def test_journal_shows_only_what_failed(self):
        scan = self.make("exhaustive", throttled=True)
        self.assertEqual(self.column("status", "journal", scan, "--failed"), [429])

    def test_sources_calls_no_consistency_none(self):
        unpaged = self.upstream.source(pagination={"style": "none"})
        del unpaged["consistency"], unpaged["page_size"]
        self.service.reload(sources=self.sources("loose") | {"whole": unpaged})
        loose, whole = self.command("sources").stdout.split("whole")
        self.assertIn("Consistency: none", loose)
        self.assertIn("one response", whole)
        self.assertNotIn("UNPROVEN", loose + whole)


class TooLate(CommandCase):
    def test_a_second_approval_says_that_it_changed_nothing(self):
        approve = ("worklist", "approve", self.seal())
        self.assertIn("note", self.command(*approve, "--note", " ", name="approver", code=2).stderr)
        self.assertNotIn("already", self.command(*approve, name="approver").stderr)
        self.assertIn("already", self.command(*approve, name="approver").stderr)

    def test_a_cancel_after_the_stop_says_that_it_changed_nothing(self):
        scan = self.make()
        self.assertNotIn("already", self.command("cancel", scan).stderr)
        self.assertIn("already", self.command("cancel", scan).stderr)


class Alternatives(CommandCase):
    def setUp(self):
        super().setUp()
        names = ("a", "b", "a or b", "a or name = b", "orb", "O'Neil", "c")
        self.upstream.records = {n: {"id": n, "name": name} for n, name in enumerate(names, 1)}

    def kept(self, *conditions):
        flags = [word for condition in conditions for word in ("--where", condition)]
        return self.column("id", "scan", "items", "--all", *flags)

    def test_or_joins_whole_conditions(self):
        for condition, expected in (
            ("name = a or name = b", [1, 2]),
            ("name = a || name = b", [1, 2]),
            ("name=a OR name=b or id>=7", [1, 2, 7]),
            ("name in a,b or name matches ^or", [1, 2, 5]),
            ("not id > 1 or name = c", [1, 7]),
            ("name = c or not name exists", [7]),
            ("name = 'a' or name = \"a or b\"", [1, 3]),
            ("name = O'Neil or name = c", [6, 7]),
        ):
            with self.subTest(condition):
                self.assertEqual(self.kept(condition), expected)

    def test_and_is_refused_instead_of_read_as_part_of_a_value(self):
        for joint in ("and", "&&"):
            refusal = self.command("scan", "items", "--where", f"id > 1 {joint} id < 3", code=2)
            self.assertIn("once for each condition", refusal.stderr)

    def test_each_where_must_hold(self):
        self.assertEqual(self.kept("name = a or name = b", "id = 2 or id = 3"), [2])

    def test_a_value_in_quotes_is_a_literal(self):
        self.assertEqual(self.kept("name = 'a or name = b'"), [4])
        self.assertEqual(self.kept('name = "a or b"'), [3])

    def test_or_before_less_than_a_condition_is_part_of_the_value(self):
        self.assertEqual(self.kept("name = a or b"), [3])

    def test_stop_when_reads_it_too(self):
        flags = ("--all", "--page-size", "1", "--stop-when", "name = c or name = b")
        self.assertEqual(self.column("id", "scan", "items", *flags), [1, 2])


class WrongSetup(CommandCase):
    def test_no_service(self):
        address = f"127.0.0.1:{self.enterContext(reserve_port())}"
        message = self.command("list", server=address, code=1).stderr
        for part in (address, "pagewarden serve", "--server"):
            self.assertIn(part, message)

    def test_a_url_for_an_address(self):
        message = self.command("list", server=f"http://{self.service.http_address}", code=2).stderr
        self.assertIn("HOST:PORT of the service's gRPC port", message)

    def test_the_http_port(self):
        message = self.command("list", server=self.service.http_address, code=1).stderr
        self.assertIn("gRPC port", message)

    def test_tls_to_a_service_without_it(self):
        self.assertIn("leave out --tls", self.command("list", "--tls", code=1).stderr)

    def test_no_token(self):
        message = self.command("list", name=None, code=1).stderr
        self.assertIn("--token-file", message)
        self.assertIn("PAGEWARDEN_TOKEN", message)


if __name__ == "__main__":
    unittest.main()
