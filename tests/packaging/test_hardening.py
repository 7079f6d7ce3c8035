"""The marks that Debian's hardening leaves in the program. cmake/Toolchain.cmake has the flags."""

import subprocess
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "fleet"))

from harness.service import binary
from harness.waiting import PATIENCE


class Hardening(unittest.TestCase):
    def assertMarked(self, part, pattern):
        text = subprocess.check_output(["readelf", "-W", part, binary()], timeout=PATIENCE)
        self.assertRegex(text.decode(), pattern)

    def test_it_loads_at_any_address(self):
        self.assertMarked("--dynamic", r"Flags:.* PIE")

    def test_relocations_are_made_at_start_and_then_read_only(self):
        self.assertMarked("--dynamic", r"Flags:.* NOW")
        self.assertMarked("--segments", r"GNU_RELRO")

    def test_the_stack_is_guarded_and_cannot_be_executed(self):
        self.assertMarked("--dyn-syms", r"__stack_chk_fail")
        self.assertMarked("--segments", r"GNU_STACK .* RW +0")

    def test_calls_of_the_c_library_are_fortified(self):
        self.assertMarked("--dyn-syms", r"__\w+_chk@GLIBC")


if __name__ == "__main__":
    unittest.main()
