"""Completes command lines at real prompts of bash and zsh, and compares with the program's help."""

import os
import pty
import re
import select
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests/fleet"))

from commands import every_command, flags, subcommands
from harness.service import binary
from harness.waiting import PATIENCE

COMPLETION = ROOT / "packaging/completion"


class AtPrompt:
    """The cases for both shells. `pagewarden` is the program, and `show` prints its arguments."""

    def setUp(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for name in ("bin", "state"):
            (folder / name).mkdir()
        (folder / "sample.yaml").touch()
        (folder / "bin/pagewarden").symlink_to(binary())
        self.terminal, other_end = pty.openpty()
        self.addCleanup(os.close, self.terminal)
        shell = subprocess.Popen(
            ["setsid", "--ctty", shutil.which(self.SHELL[0]), *self.SHELL[1:]],
            stdin=other_end,
            stdout=other_end,
            stderr=other_end,
            cwd=folder,
            env={"PATH": f"{folder}/bin:{os.defpath}", "HOME": str(folder), "TERM": "dumb"},
        )
        self.addCleanup(shell.wait)
        self.addCleanup(shell.kill)
        os.close(other_end)
        self.enter(f'{self.SETUP}; show() {{ echo "<$((1 + 1))>$*<end>"; }}; show')

    def enter(self, keys):
        os.write(self.terminal, f"{keys}\n".encode())
        seen = ""
        while not (shown := re.search(r"<2>(.*)<end>", seen)):
            self.assertTrue(select.select([self.terminal], [], [], PATIENCE)[0], seen)
            seen += os.read(self.terminal, 65536).decode()
        return shown[1]

    def complete(self, line):
        """Types the line and a tab, and returns what the line became."""
        # Control-A goes to the start of the line.
        return self.enter(f"pagewarden {line}\t\x01show ").removeprefix("pagewarden ").rstrip("/=")

    def test_commands(self):
        self.assertEqual(self.complete("wor"), "worklist")
        self.assertEqual(self.complete("worklist app"), "worklist approve")
        self.assertEqual(self.complete("cou"), "counts")
        self.assertEqual(self.complete("worklist li"), "worklist list")

    def test_flags_of_the_command_only(self):
        self.assertEqual(self.complete("--ver"), "--version")
        self.assertEqual(self.complete("scan list --ver"), "scan list --verify")
        self.assertEqual(self.complete("worklist claim --ho"), "worklist claim --hold")
        self.assertEqual(self.complete("list --ver"), "list --verdict")
        self.assertEqual(self.complete("worklist list --aw"), "worklist list --awaiting-approval")
        self.assertEqual(self.complete("check --ver"), "check --ver")

    def test_files_and_folders(self):
        self.assertEqual(self.complete("check -c sa"), "check -c sample.yaml")
        self.assertEqual(self.complete("check --config=sa"), "check --config=sample.yaml")
        self.assertEqual(self.complete("import sa"), "import sample.yaml")
        self.assertEqual(self.complete("serve --data-dir s"), "serve --data-dir state")

    def test_other_values_are_left_alone(self):
        self.assertEqual(self.complete("scan --max-pages sa"), "scan --max-pages sa")
        self.assertEqual(self.complete("import -H sa"), "import -H sa")


class Zsh(AtPrompt, unittest.TestCase):
    SHELL = ("zsh", "-f")
    SETUP = f"bindkey -e; fpath=('{COMPLETION}' $fpath); autoload compinit; compinit -u -D"


class Bash(AtPrompt, unittest.TestCase):
    SHELL = ("bash", "--norc")
    SETUP = f"source '{COMPLETION}/pagewarden.bash'"

    def test_every_command_and_flag_is_offered(self):
        def offered(*words):
            # Escape and * inserts every completion.
            line = self.enter(f"pagewarden {' '.join(words)}\x1b*\x01show ")
            return set(line.split()[len(words) :])

        commands = list(every_command())
        self.assertIn(("worklist", "settle"), commands)
        for command in commands:
            with self.subTest(command=command):
                self.assertEqual(offered(*command, "--"), flags(*command))
                if names := subcommands(*command):
                    self.assertEqual(offered(*command, ""), set(names))


if __name__ == "__main__":
    unittest.main()
