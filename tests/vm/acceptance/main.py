# SPDX-License-Identifier: GPL-2.0
"""Accepts a CPU of the rig, from inside: tests/vm/run --no-module --cpu C -- tests/vm/accept C"""

import argparse
import sys
import unittest

import guest
from cpus import CPUS

MODULES = {"p6": ["test_perf", "test_p6"], "netburst": ["test_netburst"]}
USUAL_MODULES = ["test_ibs", "test_pebs", "test_perf", "test_registers", "test_trace"]


def main() -> int:
    parser = argparse.ArgumentParser(prog="tests/vm/accept", description=__doc__)
    parser.add_argument("--suspend", action="store_true", help="if tests/vm/run was given it too")
    parser.add_argument("cpu", type=str.lower, choices=CPUS)
    parser.add_argument("pattern", nargs="?", default="", help="a part of the tests' names")
    arguments = parser.parse_args()
    # The tests write MSRs, which must never happen on a real machine.
    if not guest.in_rig():
        parser.error("this is not the rig; start it with tests/vm/run")
    guest.prepare(CPUS[arguments.cpu], arguments.suspend)

    loader = unittest.TestLoader()
    loader.testNamePatterns = [f"*{arguments.pattern}*"]
    tests = loader.loadTestsFromNames(MODULES.get(guest.cpu.family, USUAL_MODULES))
    result = unittest.TextTestRunner(stream=sys.stdout, verbosity=2).run(tests)
    failed = len(result.failures) + len(result.errors)
    skipped = len(result.skipped)
    print(f"{result.testsRun - failed - skipped} passed, {failed} failed, {skipped} skipped")
    return 1 if failed or not result.testsRun else 0


if __name__ == "__main__":
    sys.exit(main())
