"""Check that real libraries' JUnit suites give the same outcomes when they are recorded.

Example: python bench/jvm_suites.py target/release/runsayer target/bench

Each suite runs under `mvn -o test` three times: plain, with JaCoCo's agent, and recorded.
Surefire's reports of the plain and the recorded run must agree on every test, and runsayer must
have a run for each test, labelled with its outcome. Exits 1 if not.
"""

import re
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from support import cli, java, junit, maven
from support.cli import Store
from support.markdown import print_machine, print_table, times
from support.maven_projects import PROJECTS, Project
from support.meter import Usage, measure
from support.program import repeatable_env
from support.recording_cost import measure_recording

HEADER = ["Library", "Tests", "Outcomes changed", "Wrong labels", "Changed by JaCoCo"]
HEADER += ["Plain", "JaCoCo", "Recorded", "Store"]


def without_parameters(name: str) -> str:
    """Turn Surefire's testSum(int, long)[1] into testSum[1]."""
    return re.sub(r"^([\w$]+)(\(.*?\)|\{.*?\})", r"\1", name)


def run_suite(folder: Path, title: str, job: Callable[[], Usage]) -> tuple[Usage, junit.Outcomes]:
    """Keep Maven's output in TITLE.log and Surefire's reports in reports/TITLE."""
    cli.progress(f"{folder.name}: {title}")
    written, kept = folder / "target/surefire-reports", folder / "reports" / title
    for stale in (written, kept):
        shutil.rmtree(stale, ignore_errors=True)
    usage = job()
    kept.parent.mkdir(exist_ok=True)
    log = kept.with_suffix(".log")
    log.write_text(usage.stdout + usage.stderr)
    if usage.exit != 0 or not written.exists():
        sys.exit(f"the {title} suite did not finish: see {log}")
    if re.search(r"Compiling \d+ source", usage.stdout + usage.stderr):
        sys.exit(f"the {title} run compiled, which spoils its time: see {log}")
    written.rename(kept)
    return usage, junit.read(sorted(kept.glob("TEST-*.xml")), without_parameters)


def compare(
    tool: Path, project: Project, work: Path, options: list[str]
) -> tuple[list[object], list[str]]:
    """Return the project's row of the table, and a line for each disagreement."""
    (folder, version), env = project.prepare(work), repeatable_env()
    mvn = [*maven.MVN, "-o", "test", "-Dmaven.test.failure.ignore", *options]
    with tempfile.TemporaryDirectory() as scratch:
        store = Store(tool, Path(scratch, "store"))
        agent = maven.jacoco_option(work, f"{project.package}.*", Path(scratch, "jacoco.exec"))
        with_agent = [*mvn, f"-DargLine={' '.join([agent, *project.jvm_options])}"]
        record = ["record", "--source", folder / "target/classes", "--", *mvn]
        plain, expected = run_suite(folder, "plain", lambda: measure(mvn, env, folder))
        covered, by_jacoco = run_suite(folder, "jacoco", lambda: measure(with_agent, env, folder))
        recorded, found = run_suite(
            folder, "recorded", lambda: measure_recording(store, record, env, folder)
        )
        labels = {row["run"]: row["label"] for row in store.ask("runs")}
        stored = store.size()

    changed, mislabelled = junit.changed(expected, found), junit.mislabelled(found, labels)
    row: list[object] = [
        f"{project.name} {version}",
        junit.summary(expected),
        len(changed),
        len(mislabelled),
        len(junit.changed(expected, by_jacoco)),
        f"{plain.wall:.1f} s / {plain.cpu:.1f} s",
        *(
            f"{times(usage.wall / plain.wall)} / {times(usage.cpu / plain.cpu)}"
            for usage in (covered, recorded)
        ),
        f"{stored / 1e6:.1f} MB",
    ]
    lines = junit.describe(changed + mislabelled, expected, found, labels)
    return row, cli.abridged(lines, folder / "reports/disagreements.txt")


def main() -> None:
    parser = cli.parser(__doc__)
    parser.add_argument("--libraries", nargs="+", choices=list(PROJECTS), default=list(PROJECTS))
    parser.add_argument("--tests", help="only these, as a pattern for Surefire's -Dtest")
    args = parser.parse_args()
    options = [f"-Dtest={args.tests}"] if args.tests else []
    results = [
        compare(args.runsayer, PROJECTS[name], args.work, options) for name in args.libraries
    ]
    print_machine(java.runtime())
    print_table(
        HEADER,
        (row for row, _ in results),
        "Each library's own suite under Maven, compiled beforehand. Times are elapsed / CPU time "
        "of all processes, Maven's included, with runsayer's cache cold.",
    )
    if disagreements := [line for _, lines in results for line in lines]:
        sys.exit("\n".join(disagreements))


if __name__ == "__main__":
    main()
