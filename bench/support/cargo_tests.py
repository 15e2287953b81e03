"""Read the outcomes of tests from what `cargo test` prints."""

import re

from support.junit import Outcomes
from support.meter import Usage

OUTCOMES = {"ok": "passed", "FAILED": "failure", "ignored": "skipped"}
BINARY = re.compile(r"^ +Running .*/(\w+)-[0-9a-f]+\)$", re.MULTILINE)
START = re.compile(r"^running \d+ tests?$", re.MULTILINE)
RESULT = re.compile(r"^test (\S+)(?: - should panic)? \.\.\. (ok|FAILED|ignored)", re.MULTILINE)
DOCTEST = re.compile(r"^test (\S+ - .*\(line \d+\)).* \.\.\. (ok|FAILED|ignored)", re.MULTILINE)


def outcomes(package: str, usage: Usage) -> Outcomes:
    """Name each test CRATE::module::test, after the package if that has another name.

    cargo names each binary on stderr, and the binary reports on stdout. Doctests come last and have
    no binary, so they are left out.
    """
    reports = zip(BINARY.findall(usage.stderr), START.split(usage.stdout)[1:], strict=False)
    return {
        "::".join([*dict.fromkeys([package, crate]), test]): OUTCOMES[result]
        for crate, report in reports
        for test, result in RESULT.findall(report)
    }


def doctests(usage: Usage) -> Outcomes:
    """Name each as rustdoc does: FILE - ITEM (line N)."""
    return {test: OUTCOMES[result] for test, result in DOCTEST.findall(usage.stdout)}
