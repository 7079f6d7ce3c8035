"""The manual page, as groff shows it, against the program's help."""

import re
import subprocess
import sys
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests/fleet"))

from commands import every_command, flags, help_of, subcommands
from harness.service import binary
from harness.waiting import PATIENCE

GENERATE = ROOT / "packaging/manual/generate.sh"


def run(*command, input=None, check=True):
    return subprocess.run(
        command, input=input, capture_output=True, text=True, timeout=PATIENCE, check=check
    )


class ManualPage(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.source = run(GENERATE, binary()).stdout
        # Plain text, in lines so long that none is broken.
        cls.page = run("groff", "-man", "-Tascii", "-P-cbou", "-rLL=999n", input=cls.source).stdout
        cls.commands = [command for command in every_command() if not subcommands(*command)]

    def section(self, command):
        heading = rf"^   pagewarden {' '.join(command)} \[OPTIONS\].*\n"
        (body,) = re.findall(heading + r"((?:    .*\n|\n)*)", self.page, re.MULTILINE)
        return body

    def test_groff_has_no_complaint(self):
        self.assertEqual(run("groff", "-man", "-Tutf8", "-ww", "-z", input=self.source).stderr, "")

    def test_it_names_the_version(self):
        self.assertIn(run(binary(), "--version").stdout.strip(), self.page)

    def test_each_flag_has_an_entry_under_its_command_or_one_that_it_points_to(self):
        self.assertIn(("worklist", "settle"), self.commands)
        for command in self.commands:
            text = self.section(command)
            for group, other in re.findall(r"(\w+) options are as for (.*)\.", text):
                shared = self.section(other.split()).split(f"{group} options:")[1]
                text += re.split(r"options:|options are|Examples:", shared)[0]
            entries = re.findall(r"^ {7}(?:-\w, )?(--[a-z-]+)", text, re.MULTILINE)
            self.assertCountEqual(entries, flags(*command) - {"--help"}, command)

    def test_descriptions_and_examples_arrive_unchanged(self):
        for command in self.commands:
            text, examples = help_of(*command).split("Examples:\n")
            for example in examples.splitlines():
                self.assertIn(example, self.section(command))
            for description in re.findall(r"^.{28}  (\S.*)", text, re.MULTILINE):
                if "this help" not in description:
                    self.assertIn(description, self.page)

    def test_each_variable_that_the_help_names_is_explained(self):
        environment = self.page.partition("\nENVIRONMENT\n")[2]
        named = set(re.findall(r"PAGEWARDEN_[A-Z_]+", help_of("scan")))
        self.assertEqual(set(re.findall(r"PAGEWARDEN_[A-Z_]+", environment)), named)

    def test_a_program_that_fails_fails_the_generator(self):
        self.assertNotEqual(run(GENERATE, "false", check=False).returncode, 0)


if __name__ == "__main__":
    unittest.main()
