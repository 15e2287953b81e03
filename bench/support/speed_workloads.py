"""The speed of one long run: CPU-bound library code, and very many calls."""

import shutil
import sys
import sysconfig
import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

from support.cli import progress
from support.markdown import NOT_RUN, print_table, times
from support.meter import cpu_of
from support.peers import BENCH, under_coverage
from support.program import Behaviour, PythonProgram
from support.recording_cost import Cost, cold_and_warm
from support.sflkit_driver import SflkitError, require_unchanged, vectors
from support.speed_setup import Setup

STDLIB = Path(sysconfig.get_path("stdlib"))
WORKLOADS = BENCH / "workloads"
HEADER = ["Work", "Plain", "runsayer, cold", "runsayer, warm", "coverage.py", "SFLKit"]
SFLKIT_METHOD = "SFLKit's figure includes its feature vector, and is extrapolated."


@dataclass(frozen=True)
class Workload:
    name: str
    script: Path  # takes a number of rounds, which all cost about the same
    traced: Path
    rounds: int

    def install(self, folder: Path, python: Path) -> PythonProgram:
        """Copy both files, so that the script finds no module to trace but the copy."""
        library = folder / "library"
        library.mkdir()
        shutil.copy(self.traced, library)
        return PythonProgram(Path(shutil.copy(self.script, folder)), library, python)


CPU_BOUND = [
    Workload("`_pydecimal`", WORKLOADS / "decimal_series.py", STDLIB / "_pydecimal.py", 2000),
    Workload("`difflib`", WORKLOADS / "text_diff.py", STDLIB / "difflib.py", 1000),
]
MANY_CALLS = Workload(
    "50 million calls", WORKLOADS / "many_calls.py", WORKLOADS / "lehmer.py", 50_000
)


def print_cpu_bound(setup: Setup) -> None:
    rows = [compare(setup, workload, setup.repeats)[0] for workload in CPU_BOUND]
    caption = f"CPU time of all processes against a plain run; medians of {setup.repeats}. "
    print_table(HEADER, rows, caption + SFLKIT_METHOD)


def print_many_calls(setup: Setup) -> None:
    row, costs = compare(setup, MANY_CALLS, repeats=1)
    peak, stored = max(cost.peak for cost in costs), max(cost.stored for cost in costs)
    print_table(
        [*HEADER, "Recorder's memory", "Store"],
        [[*row, f"{peak / 1e6:.0f} MB", f"{stored / 1e6:.2f} MB"]],
        "Memory is the peak resident size of the runsayer process, and the store holds this one "
        "run. " + SFLKIT_METHOD,
    )


def compare(setup: Setup, workload: Workload, repeats: int) -> tuple[list[str], list[Cost]]:
    """Return the workload's row of the table, and what each recording of it cost."""
    progress(workload.name)
    with tempfile.TemporaryDirectory() as scratch:
        program, rounds = workload.install(Path(scratch), setup.python), workload.rounds
        program.run(0)  # writes the bytecode
        recording = program.recording(rounds, "--timeout", 3600)
        plain, cold, warm, covered = [], [], [], []
        # Taking turns spreads any drift in the machine's speed over all the tools.
        for _ in range(repeats):
            cpu, behaviour = cpu_of(partial(program.run, rounds))
            if behaviour.exit != 0:
                sys.exit(f"{workload.script} exited {behaviour.exit}")
            plain.append(cpu)
            first, second = cold_and_warm(setup.tool, recording, program.env(), {"main": behaviour})
            cold.append(first)
            warm.append(second)
            if setup.coverage:
                covered.append(coverage_cpu(setup.coverage, program, rounds, behaviour))
        base = median(plain)
        row = [
            workload.name,
            f"{base:.2f} s",
            *(times(median(cost.cpu for cost in costs) / base) for costs in (cold, warm)),
            times(median(covered) / base) if covered else NOT_RUN,
            sflkit_cell(setup, program, rounds, base),
        ]
    return row, cold + warm


def coverage_cpu(python: Path, program: PythonProgram, rounds: int, plain: Behaviour) -> float:
    launcher = under_coverage(python, program.library, program.script.parent)
    cpu, behaviour = cpu_of(partial(program.run, rounds, launcher))
    if behaviour != plain:
        sys.exit(f"coverage.py changed the behaviour of {program.script.name}")
    return cpu


def sflkit_cell(setup: Setup, program: PythonProgram, rounds: int, base: float) -> str:
    """Draw a line from no rounds at all through the most rounds that SFLKit finishes."""
    if not setup.sflkit:
        return NOT_RUN
    # The first run creates SFLKit's predicates, which must not be paid for again in every round.
    sizes, limit_s = (1, 0, 1, 4), 2 * setup.sflkit_limit_s
    try:
        finished = list(vectors(setup.sflkit, program, sizes, limit_s))
        for vector in finished:
            require_unchanged(vector, program.run(vector.argument))
    except SflkitError as error:
        return str(error)
    if len(finished) < 3:
        return f"under 2 of {rounds:,} rounds in {limit_s:g} s"
    idle, largest = finished[1], finished[-1]
    done = int(largest.argument)
    cpu = idle.setup_cpu + idle.cpu + (largest.cpu - idle.cpu) * rounds / done
    return f"{times(cpu / base)} (from {done} of {rounds:,} rounds)"
