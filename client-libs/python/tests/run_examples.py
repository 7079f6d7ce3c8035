"""Runs each fenced Python block of the given pages as a program, under with_service.py."""

import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

BLOCK = re.compile(r"^ *```python\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)

env = os.environ | {
    "PAGEWARDEN_SERVER": os.environ["PAGEWARDEN_TEST_ADDRESS"],
    "PAGEWARDEN_TOKEN": os.environ["PAGEWARDEN_TEST_AGENT_TOKEN"],
    "PAGEWARDEN_CA_FILE": os.environ["PAGEWARDEN_TEST_CA_FILE"],
}
examples = [(page, code) for page in sys.argv[1:] for code in BLOCK.findall(Path(page).read_text())]
if not examples:
    sys.exit("No examples were found.")
for page, code in examples:
    command = [sys.executable, "-c", textwrap.dedent(code)]
    if subprocess.run(
        command, env=env, stdout=subprocess.DEVNULL, timeout=120, check=False
    ).returncode:
        sys.exit(f"This example in {page} failed:\n{code}")
print(f"Ran {len(examples)} examples")
