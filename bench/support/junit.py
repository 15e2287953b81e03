"""Read JUnit XML reports, and compare the outcomes and labels of tests."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from xml.etree import ElementTree

# The labels that fit each outcome. An expected failure is neither plainly right nor plainly wrong.
LABELS: dict[str, set[str | None]] = {
    "passed": {"pass"},
    "failure": {"fail"},
    "error": {"fail"},
    "skipped": {None},
    "xfailed": {None, "pass", "fail"},
}
Outcomes = dict[str, str]  # a test's name to a key of LABELS
Labels = Mapping[str, str | None]


def read(reports: Iterable[Path], rename: Callable[[str], str] = str) -> Outcomes:
    """Name each test CLASS.NAME, with #2 and so on after a name that repeats."""
    outcomes, seen = {}, Counter[str]()
    for report in reports:
        for case in ElementTree.parse(report).iter("testcase"):
            outcome = "passed"
            for child in case:
                if child.tag in LABELS:
                    outcome = "xfailed" if child.get("type") == "pytest.xfail" else child.tag
            name = f"{case.get('classname')}.{rename(case.get('name', ''))}"
            seen[name] += 1
            outcomes[name if seen[name] == 1 else f"{name}#{seen[name]}"] = outcome
    return outcomes


def pytest_name(node_id: str) -> str:
    """Turn tests/test_a.py::Case::test_b[1] into tests.test_a.Case.test_b[1]."""
    path, bracket, parameters = node_id.partition("[")
    file, *names = path.split("::")
    return ".".join([file.removesuffix(".py").replace("/", "."), *names]) + bracket + parameters


def without_case(name: str) -> str:
    """Turn test_b[1] into test_b."""
    return name.partition("[")[0]


def summary(outcomes: Outcomes) -> str:
    counts = Counter(outcomes.values()).most_common()
    return ", ".join(f"{count} {name}" for name, count in counts)


def changed(expected: Outcomes, found: Outcomes) -> list[str]:
    return [test for test in expected | found if expected.get(test) != found.get(test)]


def mislabelled(outcomes: Outcomes, labels: Labels) -> list[str]:
    """Return the tests whose run is missing or has the wrong label, and the runs of no test."""
    wrong = [test for test in outcomes if labels.get(test) not in LABELS[outcomes[test]]]
    return wrong + [run for run in labels if run not in outcomes]


def describe(
    tests: Iterable[str], plain: Outcomes, recorded: Outcomes, labels: Labels
) -> list[str]:
    return [
        f"{test}: plain {plain.get(test)}, recorded {recorded.get(test)}, "
        f"labelled {labels.get(test)}"
        for test in dict.fromkeys(tests)
    ]
