"""Follows the README, the tutorial and each recipe in a shell, against the practice server.

A block that starts with a comment such as "# pagewarden.yaml" is saved as that file. The commands
of `console` blocks are run, and must print what is shown. Only addresses are changed.
"""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from pages import BLOCK, ROOT, shows, steps

sys.path.insert(0, str(ROOT / "tests/fleet"))

from harness.process import Process, reserve_port
from harness.service import binary
from harness.waiting import PATIENCE, wait_until

DONE, PARTIAL = 0, 3


class PracticeServer(Process):
    def __init__(self):
        super().__init__()
        command = [sys.executable, "-B", ROOT / "docs/practice_server.py", "0"]
        self.launch(command, lambda: "\n" in self.log)
        self.origin = re.search(r"http://\S+", self.log)[0]


class Shell:
    """One bash, so that a command sees the variables, the folder and the `$?` of the last."""

    def __init__(self, folder, variables):
        self._folder = folder
        self.env = {
            "PATH": f"{Path(binary()).parent}:{os.environ['PATH']}",
            "TMPDIR": str(folder),
            **variables,
        }
        self._bash = subprocess.Popen(
            ["bash"], stdin=subprocess.PIPE, cwd=folder, env=self.env, start_new_session=True
        )
        self._status = DONE

    def run(self, command):
        """Returns the exit code, and both streams as a terminal would show them."""
        output, status = self._folder / ".output", self._folder / ".status"
        status.write_text("")
        self._bash.stdin.write(
            f"(exit {self._status})\n{{ {command}\n}} < /dev/null > '{output}' 2>&1\n"
            f"echo $? > '{status}'\n".encode()
        )
        self._bash.stdin.flush()
        self._status = int(wait_until(status.read_text, command))
        return self._status, output.read_text()

    def close(self):
        try:
            self._bash.communicate(b"kill $(jobs -p) 2> /dev/null; wait\n", PATIENCE)
        except subprocess.TimeoutExpired:
            os.killpg(self._bash.pid, signal.SIGKILL)
            raise


class Examples(unittest.TestCase):
    def setUp(self):
        practice = self.enterContext(PracticeServer())
        self.grpc = f"127.0.0.1:{self.enterContext(reserve_port())}"
        self.http = f"127.0.0.1:{self.enterContext(reserve_port())}"
        self.addresses = {
            "http://127.0.0.1:7400": practice.origin,
            "https://git.example.com": practice.origin,
            "127.0.0.1:7420": self.grpc,
            "127.0.0.1:7421": self.http,
        }
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="manual-")))

    def follow(self, page, **variables):
        text = (ROOT / page).read_text()
        for shown, real in self.addresses.items():
            text = text.replace(shown, real)
        self.shell = Shell(self.folder, {"PAGEWARDEN_SERVER": self.grpc, **variables})
        self.addCleanup(self.shell.close)
        blocks = BLOCK.findall(text)
        self.assertIn("console", [language for language, _ in blocks])
        for language, block in blocks:
            if name := re.match(r"# (\w+\.\w+)\n", block):
                (self.folder / name[1]).write_text(block)
            elif language == "console":
                for command, shown in steps(block):
                    self.check(command, shown)
            elif '"mcpServers"' in block and "--server" in block:
                self.check_mcp(json.loads(block)["mcpServers"]["pagewarden"])

    def check(self, command, shown):
        serves = "pagewarden serve" in command
        if serves:
            self.shell.run(f"echo 'listen: {self.grpc}' >> pagewarden.yaml")
        status, output = self.shell.run(command)
        self.assertIn(status, (DONE, PARTIAL), f"\n$ {command}{output}")
        self.assertTrue(shows(shown, output), f"\n$ {command}{output}\nThe page shows:\n{shown}")
        if serves:
            wait_until(
                lambda: self.shell.run("grep -q 'Redis is ready' serve.log")[0] == 0, command
            )

    def check_mcp(self, server):
        call = {"name": "list_sources", "arguments": {}}
        hello = {"protocolVersion": "2025-11-25", "capabilities": {}}
        messages = [
            {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello},
            {"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": call},
        ]
        replies = subprocess.check_output(
            [server["command"], *server["args"]],
            input="".join(f"{json.dumps(message)}\n" for message in messages),
            env=self.shell.env | server["env"],
            text=True,
            timeout=PATIENCE,
        )
        result = json.loads(replies.splitlines()[-1])["result"]["structuredContent"]
        self.assertEqual([source["name"] for source in result["sources"]], ["projects"])

    def test_the_readme(self):
        self.follow("README.md", TOKEN="practice")

    def test_the_tutorial(self):
        self.follow("docs/tutorial.md")


for recipe in sorted((ROOT / "docs/recipes").glob("*.md")):
    setattr(
        Examples,
        f"test_the_recipe_{recipe.stem.replace('-', '_')}",
        lambda self, page=recipe: self.follow(page),
    )


class Matching(unittest.TestCase):
    def test_a_command_goes_on_in_indented_lines(self):
        self.assertEqual(steps("$ a \\\n  b\nout\n$ c\n"), [("a \\\n  b\n", "out\n"), ("c\n", "")])

    def test_output_may_be_wrapped_elided_and_in_any_order_of_records(self):
        self.assertTrue(shows('{"a":1}\n{"a":2}\nall\n2 ...', '{"a":2}\n{"a":1}\nall 2 records\n'))

    def test_other_output_does_not_pass(self):
        for shown in ("", "all 3 records", "all 2", "... 3 ...", "all 2 records and more"):
            self.assertFalse(shows(shown, "all 2 records\n"), shown)


if __name__ == "__main__":
    unittest.main()
