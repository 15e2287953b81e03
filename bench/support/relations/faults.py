"""What the emitted tests catch of seeded faults, and what they say of the original."""

import re
import subprocess
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from support import cli, java, maven
from support.markdown import print_table
from support.relations.corpus import Source
from support.relations.thesis import Matrices

JUNIT = ("junit:junit:4.13.2", "org.hamcrest:hamcrest-core:1.3")
TEST = "RelationsTest"


def crashes(store: cli.Store, failing: list[str]) -> bool:
    """Whether a test that only made the calls would have failed too."""
    outputs = (store.ask("show", "--mutants", run)["stderr"] for run in failing)
    return any(not output.startswith("java.lang.AssertionError: expected") for output in outputs)


def measure(matrices: Matrices, source: Source, count: int, folder: Path) -> list[int]:
    matrices.tool.check(source, "--confidence", 1, "--junit4", "--emit", folder / f"{TEST}.java")
    jars = [source.path, *(maven.jar(release, matrices.work / "jars") for release in JUNIT)]
    classes = java.compile_into(folder / "classes", folder / f"{TEST}.java", jars)
    command = ["java", "-XX:TieredStopAtLevel=1", "-cp", java.joined([classes, *jars])]
    command += ["org.junit.runner.JUnitCore", TEST]
    report = subprocess.run(command, capture_output=True, text=True).stdout
    [(passed, ran, alarms)] = re.findall(r"OK \((\d+) tests|Tests run: (\d+),\D+(\d+)", report)

    cli.progress(f"seeding faults in {source.library}")
    store = cli.Store(matrices.tool.binary, folder / "store")
    options = ["--source", source.path, *source.options, "--count", count, "--every-run"]
    store.call("mutate", *options, "--", *command)
    mutants: dict[str, list[str]] = {}
    for run in store.ask("runs", "--mutants"):
        failing = mutants.setdefault(run["run"].split("/")[0], [])
        if run["label"] == "fail":
            failing.append(run["run"])
    del mutants["original"]
    caught = [failing for failing in mutants.values() if failing]
    crashed = sum(crashes(store, failing) for failing in caught)
    return [int(passed or ran), int(alarms or 0), len(mutants), len(caught), crashed]


def seeded_faults(matrices: Matrices, count: int) -> None:
    def cells(tests: int, alarms: int, faults: int, *caught: int) -> Sequence[object]:
        return [tests, alarms, faults, *(f"{count / faults:.0%}" for count in caught)]

    rows = {}
    for source in matrices.sources:
        with TemporaryDirectory() as scratch:
            rows[source.library] = measure(matrices, source, count, Path(scratch))
    rows["**All**"] = [sum(column) for column in zip(*rows.values(), strict=True)]
    print_table(
        ["Library", "Tests", "False alarms", "Faults", "Caught", "By a crash or a hang"],
        [[library, *cells(*row)] for library, row in rows.items()],
        "The faults are those of `mutate`, at operators that the tests reach.",
    )
