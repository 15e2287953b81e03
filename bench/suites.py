"""Check that real packages' own test suites give the same outcomes when they are recorded.

Example: python bench/suites.py target/release/runsayer target/bench

Each suite runs under pytest twice, plain and recorded. The two JUnit reports must agree on every
test, and so must the labels that runsayer took from the outcomes. Exits 1 if they do not.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from support import cli, junit, peers
from support.cli import Store
from support.markdown import print_machine, print_table, times
from support.meter import Usage, measure
from support.program import repeatable_env

RELEASES = {"more-itertools": "10.8.0", "sqlparse": "0.5.3", "tomlkit": "0.13.3"}


def unpack(python: Path, package: str, work: Path) -> Path:
    """Return the folder of the package's source release, which has the tests that wheels lack."""
    version = RELEASES[package]
    folder = work / "suites" / f"{package.replace('-', '_')}-{version}"
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            pip = [str(python), "-m", "pip", "download", "-q", "--disable-pip-version-check"]
            pin = ["--no-deps", "--no-binary", package, f"{package}=={version}"]
            subprocess.run([*pip, *pin], cwd=scratch, check=True)
            subprocess.run(["tar", "xf", f"{folder.name}.tar.gz"], cwd=scratch, check=True)
            Path(scratch, folder.name).rename(folder)
    return folder


def read_outcomes(report: Path, usage: Usage) -> junit.Outcomes:
    if usage.exit not in (0, 1) or not report.exists():
        sys.exit(
            f"the {report.stem} suite exited {usage.exit}: {(usage.stdout + usage.stderr)[-900:]}"
        )
    return junit.read([report])


def compare(tool: Path, python: Path, package: str, work: Path) -> tuple[list[object], list[str]]:
    """Return the package's row of the table, and a line for each disagreement."""
    cli.progress(package)
    folder, env = unpack(python, package, work), repeatable_env()
    pytest = [str(python), "-m", "pytest", "-q", "-p", "no:cacheprovider", "tests"]
    measure([*pytest, "--collect-only"], env, folder)  # writes the bytecode
    with tempfile.TemporaryDirectory() as scratch:
        store = Store(tool, Path(scratch, "store"))
        before, after = Path(scratch, "plain.xml"), Path(scratch, "recorded.xml")
        plain = measure([*pytest, f"--junitxml={before}"], env, folder)
        expected = read_outcomes(before, plain)
        record = store.command("record", "--source", package.replace("-", "_"), "--", *pytest)
        cold = {**env, "XDG_CACHE_HOME": str(Path(scratch, "cache"))}
        recorded = measure([*record, f"--junitxml={after}"], cold, folder)
        found = read_outcomes(after, recorded)
        labels = {junit.pytest_name(row["run"]): row["label"] for row in store.ask("runs")}
        stored = store.size()

    changed, mislabelled = junit.changed(expected, found), junit.mislabelled(expected, labels)
    row: list[object] = [
        f"{package} {RELEASES[package]}",
        junit.summary(expected),
        len(changed),
        len(mislabelled),
        f"{plain.cpu:.1f} s",
        times(recorded.cpu / plain.cpu),
        f"{stored / 1e6:.1f} MB",
    ]
    lines = junit.describe(changed + mislabelled, expected, found, labels)
    return row, [f"{package} {line}" for line in lines]


def main() -> None:
    parser = cli.parser(__doc__)
    parser.add_argument("--packages", nargs="+", choices=list(RELEASES), default=list(RELEASES))
    args = parser.parse_args()
    python = peers.environment("suites", args.work)
    results = [compare(args.runsayer, python, package, args.work) for package in args.packages]
    print_machine()
    print_table(
        ["Package", "Tests", "Outcomes changed", "Wrong labels", "Plain", "Recorded", "Store"],
        (row for row, _ in results),
        "Each package's own suite under pytest. Times are the CPU time of all processes, with "
        "runsayer's cache cold.",
    )
    if disagreements := [line for _, lines in results for line in lines]:
        sys.exit("\n".join(disagreements))


if __name__ == "__main__":
    main()
