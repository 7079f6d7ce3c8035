"""Reads the manual's pages: their fenced blocks, the commands in those, and the output shown."""

import itertools
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def steps(console):
    """Each command and the output shown for it.

    A command starts with "$ " and goes on in the indented lines that follow at once.
    """
    return re.findall(r"^\$ (.*\n(?:  .*\n)*)((?:(?!\$ ).*\n)*)", console, re.MULTILINE)


def folded(output):
    """On one line, so that a page may wrap it. Records are sorted, as lists are read side by side."""
    runs = itertools.groupby(output.splitlines(), lambda line: bool(re.fullmatch(r"\{.*\}", line)))
    lines = [line for are_records, run in runs for line in (sorted(run) if are_records else run)]
    return " ".join(" ".join(lines).split())


def shows(shown, output):
    """Whether a page's text is this output. "..." stands for any text."""
    parts = re.split(r" ?\.\.\. ?", folded(shown))
    return re.fullmatch(".*".join(map(re.escape, parts)), folded(output)) is not None
