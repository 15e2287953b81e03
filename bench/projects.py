"""Check that 32 published projects' own test suites are recorded unchanged, and wholly.

Example: python bench/projects.py target/release/runsayer target/bench click commons-cli itoa

Each suite runs plainly and under `runsayer record --`, with default settings. The test framework's
own reports of the two must agree on every test, and so must the exit status. Each test that was
not skipped must have one run, labelled with its outcome, and each run a test. Exits 1 if not.
"""

import shutil
import sys
import tomllib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from support import cli, junit
from support.markdown import print_machine, print_table
from support.projects import execution
from support.projects.comparison import Comparison, compare
from support.projects.jvm import GradleProject, MavenProject
from support.projects.project import Project
from support.projects.python import PythonProject
from support.projects.rust import CargoProject
from support.steps import step

SUBJECTS = Path(__file__).parent / "subjects/projects.toml"
KINDS: dict[str, type[Project]] = {
    "python": PythonProject,
    "maven": MavenProject,
    "gradle": GradleProject,
    "cargo": CargoProject,
}
HEADER = ["Project", "Tests", "Outcomes changed", "Exit status", "Tests with no run"]
HEADER += ["Runs with no test", "Wrong labels", "Runs with calls", "Warnings", "Plain", "Recorded"]


def chosen(names: list[str], work: Path) -> list[Project]:
    entries = tomllib.loads(SUBJECTS.read_text(encoding="utf-8"))
    known = [*entries, *(name for group in entries.values() for name in group)]
    if unknown := [name for name in names if name not in known]:
        sys.exit(f"no project is named {', '.join(unknown)}; choose from {', '.join(known)}")
    return [
        KINDS[kind](name=name, work=work, **entry)
        for kind, group in entries.items()
        for name, entry in group.items()
        if not names or name in names or kind in names
    ]


def install(project: Project) -> None:
    shutil.rmtree(project.home, ignore_errors=True)
    project.home.mkdir()
    project.install()


def check(project: Project, tool: Path, plain_again: bool) -> Iterator[Comparison]:
    cli.progress(project.name)
    step(project.home, project, partial(install, project))
    plain = execution.plain_result(project, plain_again)
    for number in range(1, project.recordings + 1):
        recording = execution.record(project, tool, number)
        comparison = compare(project, number, plain, recording)
        cli.progress("  " + " | ".join(map(str, row(comparison))))
        listing = project.home / f"recorded-{number}/differences.txt"
        for line in [*recording.warnings, *cli.abridged(comparison.differences(), listing)]:
            cli.progress(f"  {line}")
        yield comparison


def row(comparison: Comparison) -> list[object]:
    plain, recording = comparison.plain, comparison.recording
    return [
        comparison.title,
        junit.summary(plain.outcomes),
        len(comparison.changed),
        f"{plain.exit}, then {recording.suite.exit}" if comparison.exit_changed else "same",
        len(comparison.missing),
        len(comparison.extra),
        len(comparison.mislabelled),
        f"{recording.traced / max(len(recording.labels), 1):.0%}",
        len(recording.warnings),
        *(f"{suite.wall:.1f} s / {suite.cpu:.1f} s" for suite in (plain, recording.suite)),
    ]


def main() -> None:
    parser = cli.parser(__doc__)
    parser.add_argument(
        "names", nargs="*", help=f"only these projects, or all of {', '.join(KINDS)}"
    )
    parser.add_argument(
        "--plain-again", action="store_true", help="do not reuse the plain runs of an earlier pass"
    )
    args = parser.parse_args()
    comparisons = [
        comparison
        for project in chosen(args.names, args.work)
        for comparison in check(project, args.runsayer, args.plain_again)
    ]
    print_machine()
    print_table(
        HEADER,
        map(row, comparisons),
        "Each project's own suite. Times are elapsed / CPU time of all processes, with the build.",
    )
    for comparison in comparisons:
        for test in comparison.flaky:
            print(f"- Flaky without runsayer too, in {comparison.title}: `{test}`")
    if differing := [comparison.title for comparison in comparisons if comparison.differences()]:
        sys.exit(f"These differ: {'; '.join(differing)}")


if __name__ == "__main__":
    main()
