"""Set a recording against the plain run, and its runs against the framework's report."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass

from support import junit
from support.junit import LABELS, Labels, Outcomes
from support.projects.execution import Recording, SuiteResult, run_plainly
from support.projects.project import Project


@dataclass(frozen=True)
class Comparison:
    project: Project
    number: int  # of the recording
    plain: SuiteResult
    recording: Recording
    changed: list[str]
    flaky: list[str]  # these differ between two plain runs too
    exit_changed: bool
    missing: list[str]
    extra: list[str]
    mislabelled: dict[str, str]  # a test to its run

    @property
    def title(self) -> str:
        return f"{self.project.name} {self.project.version}" + (
            ", again" if self.number > 1 else ""
        )

    def differences(self) -> list[str]:
        plain, recorded, labels = self.plain, self.recording.suite, self.recording.labels
        lines = []
        if not plain.outcomes:
            lines.append("the plain run reported no test")
        if self.recording.exit != 0:
            lines.append(f"runsayer exited {self.recording.exit}")
        if self.exit_changed:
            lines.append(f"exit status: plain {plain.exit}, recorded {recorded.exit}")
        before, after = plain.outcomes, recorded.outcomes
        lines += [
            f"changed: {test}: plain {before.get(test)}, recorded {after.get(test)}"
            for test in self.changed
        ]
        lines += [f"no run: {test}" for test in self.missing]
        lines += [f"no test: {run}" for run in self.extra]
        lines += [
            f"wrong label: {run}: {after[test]}, labelled {labels[run]}"
            for test, run in self.mislabelled.items()
        ]
        return lines


def compare(project: Project, number: int, plain: SuiteResult, recording: Recording) -> Comparison:
    recorded, labels = recording.suite, recording.labels
    changed, flaky = junit.changed(plain.outcomes, recorded.outcomes), []
    plain_exits = {plain.exit}
    if changed and recorded.outcomes:
        again = run_plainly(project, "plain-again")
        plain_exits.add(again.exit)
        flaky = unsteady(changed, plain.outcomes, again.outcomes, recorded.outcomes)
        changed = [test for test in changed if test not in flaky]

    runs = pair(project, recorded.outcomes, labels)
    missing = [
        test
        for test, outcome in recorded.outcomes.items()
        if test not in runs and outcome != "skipped"
    ]
    expected = set(runs.values())
    if recorded.exit != 0 and not {"failure", "error"} & set(recorded.outcomes.values()):
        expected.add("main")  # the run of a failure that no test accounts for
    extra = [run for run in labels if run not in expected]
    mislabelled = {
        test: run
        for test, run in runs.items()
        if labels[run] not in LABELS[recorded.outcomes[test]]
    }
    exit_changed = recorded.exit not in plain_exits
    return Comparison(
        project, number, plain, recording, changed, flaky, exit_changed, missing, extra, mislabelled
    )


def unsteady(tests: list[str], first: Outcomes, second: Outcomes, recorded: Outcomes) -> list[str]:
    """Return those that differ between two plain runs too.

    A case that is named after the clock is new in every run. It counts if the second plain run has
    a new case of the same test, with the same outcome.
    """
    new_cases = {(junit.without_case(test), second[test]) for test in second if test not in first}
    return [
        test
        for test in tests
        if first.get(test) != second.get(test)
        or (test not in first and (junit.without_case(test), recorded[test]) in new_cases)
    ]


def pair(project: Project, outcomes: Outcomes, labels: Labels) -> dict[str, str]:
    """Give each test a run of its own, by the most exact key that they share.

    Of several runs with that key, one whose label fits the test comes first.
    """
    runs_by_key = defaultdict[Hashable, list[str]](list)
    for run in labels:
        for key in project.keys_of_run(run):
            runs_by_key[key].append(run)
    keys = {test: project.keys_of_test(test) for test in outcomes}
    pairs, free = dict[str, str](), set(labels)

    def take(test: str, key: Hashable, must_fit: bool) -> None:
        for run in runs_by_key[key]:
            if run in free and (not must_fit or labels[run] in LABELS[outcomes[test]]):
                pairs[test] = run
                free.remove(run)
                return

    for level in range(max(map(len, keys.values()), default=0)):
        for must_fit in (True, False):
            for test in outcomes:
                if test not in pairs and level < len(keys[test]):
                    take(test, keys[test][level], must_fit)
    return pairs
