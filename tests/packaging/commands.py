"""The program's commands and flags, as its help gives them."""

import functools
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests/fleet"))

from harness.service import binary
from harness.waiting import PATIENCE


@functools.cache
def help_of(*command):
    return subprocess.check_output([binary(), *command, "--help"], text=True, timeout=PATIENCE)


def subcommands(*command):
    section = help_of(*command).partition("Subcommands:\n")[2].partition("\n\n")[0]
    return [line.split()[0] for line in section.splitlines()]


def every_command(*command):
    yield command
    for name in subcommands(*command):
        yield from every_command(*command, name)


def flags(*command):
    return set(re.findall(r"--[a-z][a-z-]*", help_of(*command).split("Examples:")[0]))
