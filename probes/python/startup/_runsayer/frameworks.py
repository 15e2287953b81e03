"""Attaches to a test framework once the program has imported it.

Nothing goes through the environment, so an interpreter that lacks the probe is not disturbed.
"""

import sys

from _runsayer import session

is_wanted = "tests" in session.OPTIONS
waiting = {"pytest": is_wanted, "unittest": is_wanted}


def before_import(name: str) -> None:
    """Both frameworks go on importing after the module that is needed here is complete."""
    if waiting["unittest"] and name == "unittest.loader":
        waiting["unittest"] = False
        from _runsayer import unittest_runs

        unittest_runs.install()
    if waiting["pytest"] and hasattr(sys.modules.get("_pytest.config"), "_prepareconfig"):
        waiting["pytest"] = False
        vars(sys.modules["_pytest.config"])["default_plugins"] += ("_runsayer.pytest_runs",)
