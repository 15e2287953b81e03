"""Measure what recording costs on five hot numeric loops, beside plain runs and JaCoCo.

Example: python bench/jvm_speed.py target/release/runsayer target/bench

The tools take turns on each loop, so that drift in the machine's speed falls on all of them.
Exits 1 if a tool changes a loop's output, or if a recording is incomplete or holds no call.
"""

import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from support import cli, java, maven
from support.cli import Store
from support.java import JavaProgram
from support.markdown import NOT_RUN, print_machine, print_table, times
from support.meter import Usage, measure
from support.peers import BENCH
from support.recording_cost import measure_recording

SOURCE = BENCH / "workloads/Loops.java"
# About two seconds each in a plain run, so that the JVM's start counts for little.
ROUNDS = {"matrix": 1000, "sieve": 2000, "mandelbrot": 2000, "collatz": 2000, "calls": 2000}
TOOLS = {
    "jacoco": "JaCoCo",
    "cold": "runsayer, cold",
    "warm": "runsayer, warm",
    "exact": "runsayer `--exact`",
}


def start(program: JavaProgram, rounds: int, *agent: str) -> Usage:
    return measure(program.command(rounds, [program.java, *agent]), program.env())


def record(tool: Path, program: JavaProgram, rounds: int, is_warm: bool, *options: str) -> Usage:
    """Return what a recording cost, with the program's own exit status and stdout."""
    with tempfile.TemporaryDirectory() as scratch:
        if is_warm:
            first = Store(tool, Path(scratch, "first"))
            measure_recording(first, program.recording(1, *options), program.env())
        store = Store(tool, Path(scratch, "store"))
        usage = measure_recording(store, program.recording(rounds, *options), program.env())
        run = store.ask("show", "main")
    if not (run["complete"] and run["calls_made"]):
        sys.exit(f"the recording of {program.arguments[0]} is incomplete or holds no call")
    return usage._replace(exit=run["exit"], stdout=run["stdout"])


def compare(loop: str, jobs: dict[str, Callable[[], Usage]], repeats: int) -> list[str]:
    """Return the loop's row of the table. The first job is the plain run."""
    usages: dict[str, list[Usage]] = {name: [] for name in jobs}
    for _ in range(repeats):
        for name, job in jobs.items():
            usages[name].append(usage := job())
            cli.progress(f"{loop}, {name}: {usage.wall:.1f} s")
            if usage.exit != 0 or usage.stdout != usages["plain"][0].stdout:
                sys.exit(
                    f"{loop}, {name}: exit {usage.exit}, {usage.stdout!r} {usage.stderr[-600:]}"
                )
    wall = {name: median(usage.wall for usage in usages[name]) for name in jobs}
    cpu = {name: median(usage.cpu for usage in usages[name]) for name in jobs}
    ratios = {
        name: f"{times(wall[name] / wall['plain'])} / {times(cpu[name] / cpu['plain'])}"
        for name in jobs
    }
    plain = f"{wall['plain']:.2f} s / {cpu['plain']:.2f} s"
    return [loop, plain, *(ratios.get(name, NOT_RUN) for name in TOOLS)]


def main() -> None:
    parser = cli.parser(__doc__)
    parser.add_argument("--loops", nargs="+", choices=list(ROUNDS), default=list(ROUNDS))
    parser.add_argument("--tools", nargs="+", choices=list(TOOLS), default=list(TOOLS))
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of rounds")
    parser.add_argument("--java", default="java", help="the JVM to start")
    args = parser.parse_args()

    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        classes = java.compile_into(Path(scratch, "classes"), SOURCE)
        jacoco = maven.jacoco_option(args.work, SOURCE.stem, Path(scratch, "jacoco.exec"))
        for loop in args.loops:
            program = JavaProgram(SOURCE.stem, (classes,), classes, args.java, arguments=(loop,))
            rounds = max(1, round(ROUNDS[loop] * args.scale))
            jobs: dict[str, Callable[[], Usage]] = {
                "plain": partial(start, program, rounds),
                "jacoco": partial(start, program, rounds, jacoco),
                "cold": partial(record, args.runsayer, program, rounds, False),
                "warm": partial(record, args.runsayer, program, rounds, True),
                "exact": partial(record, args.runsayer, program, rounds, True, "--exact"),
            }
            chosen = {name: jobs[name] for name in ("plain", *args.tools)}
            rows.append(compare(loop, chosen, args.repeats))
    print_machine(java.runtime(args.java))
    print_table(
        ["Loop", "Plain", *TOOLS.values()],
        rows,
        f"Elapsed / CPU time of all processes against a plain run; medians of {args.repeats}. "
        "Each start is included, and with a cold cache so is compiling runsayer's agent.",
    )


if __name__ == "__main__":
    main()
