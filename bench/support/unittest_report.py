"""Read the outcomes of tests from what unittest prints when it is verbose."""

import re
from collections import Counter

from support.junit import Outcomes

# A test starts with its method and id, or a doctest with its place and name.
START = re.compile(r"^(?:.*\nDoctest: (?P<doctest>\S+)|\w+ \((?P<id>[\w.]+)\))", re.MULTILINE)
# What a test prints comes before its result. Each subtest that does not pass has its own.
RESULT = re.compile(
    r"(?:^|\.\.\. )(ok|FAIL|ERROR|expected failure|unexpected success|skipped(?= ['\"]))\b",
    re.MULTILINE,
)
OUTCOMES = {  # the gravest first
    "ERROR": "error",
    "FAIL": "failure",
    "unexpected success": "failure",
    "expected failure": "xfailed",
    "ok": "passed",
    "skipped": "skipped",
}
DETAILS = re.compile(r"^(?:={70}\n(?:FAIL|ERROR|UNEXPECTED SUCCESS): |-{70}\nRan \d)", re.MULTILINE)


def outcomes(stderr: str) -> Outcomes:
    """Name each test by its id, with #2 and so on after one that repeats."""
    listing = DETAILS.split(stderr)[0]
    starts = list(START.finditer(listing))
    ends = [start.start() for start in starts[1:]] + [len(listing)]
    found, seen = {}, Counter[str]()
    for start, end in zip(starts, ends, strict=False):
        results = RESULT.findall(listing, start.end(), end)
        name = start["id"] or re.sub(r"\.(rst|txt|md)$", r"_\1", start["doctest"])
        seen[name] += 1
        # A test with no result ended the process.
        outcome = next((OUTCOMES[word] for word in OUTCOMES if word in results), "error")
        found[name if seen[name] == 1 else f"{name}#{seen[name]}"] = outcome
    return found
