"""Check that every class of five large jars passes the JVM's verifier once it is rewritten.

Example: python bench/jvm_verify.py target/release/runsayer target/bench

Each jar's classes are loaded and linked four times: plain, with JaCoCo's agent, and recorded with
runsayer's cache cold and then warm. Exits 1 if recording changes the outcome for any class, or
rewrites no class of a jar. Warnings are counted in the table and printed on stderr.
"""

import json
import re
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from support import cli, java, maven
from support.cli import Store
from support.java import JavaProgram
from support.markdown import print_machine, print_table
from support.meter import Usage, measure
from support.recording_cost import measure_recording

LINK_ALL = Path(__file__).parent / "support/LinkAll.java"
JACKSON = "com.fasterxml.jackson.core:jackson-{}:2.19.0"
# Each jar, and then those that its classes need in order to link.
LIBRARIES = {
    "guava": ["com.google.guava:guava:33.4.8-jre", "com.google.guava:failureaccess:1.0.3"],
    "commons-math3": ["org.apache.commons:commons-math3:3.6.1"],
    "jackson-databind": [JACKSON.format(part) for part in ("databind", "core", "annotations")],
    "kotlin-stdlib": ["org.jetbrains.kotlin:kotlin-stdlib:2.2.0"],
    "scala-library": ["org.scala-lang:scala-library:2.13.16"],
}
HEADER = ["Jar", "Classes", "Link, plain", "Rewritten", "Outcomes changed", "Warnings", "Plain"]
HEADER += ["JaCoCo adds", "runsayer adds, cold", "runsayer adds, warm"]
LOADED = re.compile(r"^(\S+) source: .*\n.* checksum: (\w+)$", re.MULTILINE)


class Linking(NamedTuple):
    usage: Usage
    elapsed: float  # seconds, without the JVM's start
    outcomes: dict[str, str]
    checksums: dict[str, str]  # of the bytes that the JVM got, after any agent

    def rewritten(self, plain: "Linking") -> int:
        loaded = plain.outcomes.keys() & plain.checksums.keys() & self.checksums.keys()
        return sum(self.checksums[name] != plain.checksums[name] for name in loaded)

    def changes(self, plain: "Linking") -> dict[str, str]:
        return {
            name: outcome
            for name, outcome in self.outcomes.items()
            if outcome != plain.outcomes[name]
        }

    def warnings(self) -> list[str]:
        return [str(warning) for warning in json.loads(self.usage.stdout).get("warnings", [])]


def link(scratch: Path, job: Callable[[Path], Usage]) -> Linking:
    report, log = scratch / "report", scratch / "loaded"
    usage = job(report)
    if usage.exit != 0 or not report.exists():
        sys.exit(f"{LINK_ALL.stem} did not finish: {(usage.stdout + usage.stderr)[-900:]}")
    nanoseconds, *lines = report.read_text(encoding="utf-8").splitlines()
    outcomes = dict(line.split("\t") for line in lines)
    checksums = dict(LOADED.findall(log.read_text(encoding="utf-8")))
    report.unlink()
    log.unlink()
    return Linking(usage, int(nanoseconds) / 1e9, outcomes, checksums)


def link_four_ways(tool: Path, work: Path, jars: list[Path], jvm: str) -> list[Linking]:
    """Link the first jar's classes plain, under JaCoCo, and recorded cold and warm."""
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        program = JavaProgram(
            LINK_ALL.stem,
            class_path=(java.compile_into(scratch / "classes", LINK_ALL), *jars),
            library=jars[0],
            java=jvm,
            jvm_options=(f"-Xlog:class+load=debug:file={scratch / 'loaded'}:none:filecount=0",),
            arguments=(str(jars[0]),),
        )

        def start(*agent: str) -> Linking:
            launcher = [jvm, *agent]
            return link(
                scratch,
                lambda argument: measure(program.command(argument, launcher), program.env()),
            )

        def record(name: str) -> Linking:
            store, env = Store(tool, scratch / name), program.env()
            # A recording in which no traced method ran is an error, so the linker is traced too.
            options = ("--json", "--source", str(scratch / "classes"))
            return link(
                scratch,
                lambda argument: measure_recording(
                    store, program.recording(argument, *options), env
                ),
            )

        jacoco = maven.jacoco_option(work, "*", scratch / "jacoco.exec")
        return [start(), start(jacoco), record("cold"), record("warm")]


def compare(tool: Path, work: Path, library: str, jvm: str) -> tuple[list[object], list[str]]:
    """Return the library's row of the table, and a line for each fault."""
    cli.progress(library)
    release, *needed = LIBRARIES[library]
    jar = maven.jar_with_sources(release, work / "jars")
    jars = [jar, *(maven.jar(release, work / "jars") for release in needed)]
    plain, covered, cold, warm = link_four_ways(tool, work, jars, jvm)

    def per_class(elapsed: float, cpu: float) -> str:
        return " / ".join(
            f"{1000 * seconds / len(plain.outcomes):z.2f}" for seconds in (elapsed, cpu)
        )

    changes = warm.changes(plain) | cold.changes(plain)
    faults = [
        f"{name}: plain {plain.outcomes[name]}, recorded {outcome}"
        for name, outcome in changes.items()
    ]
    counts = cold.rewritten(plain), warm.rewritten(plain)
    if not counts[0] or counts[0] != counts[1]:
        faults.insert(0, f"{jar.name}: {counts[0]} classes rewritten cold, and {counts[1]} warm")
    for warning in cold.warnings():
        cli.progress(f"  {warning}")
    row: list[object] = [
        jar.stem,
        len(plain.outcomes),
        list(plain.outcomes.values()).count("linked"),
        f"{counts[0]} ({covered.rewritten(plain)})",
        len(changes),
        len(cold.warnings()),
        per_class(plain.elapsed, plain.usage.cpu),
        *(
            per_class(linking.elapsed - plain.elapsed, linking.usage.cpu - plain.usage.cpu)
            for linking in (covered, cold, warm)
        ),
    ]
    return row, cli.abridged(faults, work / f"{library}-faults.txt")


def main() -> None:
    parser = cli.parser(__doc__)
    parser.add_argument("--libraries", nargs="+", choices=list(LIBRARIES), default=list(LIBRARIES))
    parser.add_argument("--java", default="java", help="the JVM to start: 17 or later")
    args = parser.parse_args()
    results = [compare(args.runsayer, args.work, name, args.java) for name in args.libraries]
    print_machine(java.runtime(args.java))
    print_table(
        HEADER,
        (row for row, _ in results),
        "A class counts as rewritten if the JVM logs another checksum for it than in the plain "
        "run; JaCoCo's count is in brackets. Times are milliseconds a class: elapsed while loading "
        "and linking / CPU time of all processes, their starts included.",
    )
    if faults := [line for _, lines in results for line in lines]:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
