"""The speed of many short runs: all the inputs of each subject."""

import sys
import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import mean

from support.cli import progress
from support.markdown import NOT_RUN, print_table, times
from support.meter import cpu_of
from support.peers import under_coverage
from support.program import Behaviour, on_all_cores
from support.recording_cost import Cost, cold_and_warm
from support.sflkit_driver import SflkitError, require_unchanged, vectors
from support.speed_setup import Setup
from support.subject import Subject

COVERAGE_INPUTS = 20
HEADER = ["Subject", "Plain", "runsayer, cold", "runsayer, warm", "Stored a run", "coverage.py"]


@dataclass(frozen=True)
class Timing:
    subject: Subject
    behaviours: dict[str, Behaviour]
    plain: float
    cold: Cost
    warm: Cost
    coverage: float | None


@dataclass(frozen=True)
class Estimate:
    cpu: float  # for all the inputs
    finished: int  # how many of them it rests on


def print_subjects(setup: Setup, subjects: list[Subject]) -> None:
    timings = [time_subject(setup, subject) for subject in subjects]
    print_table(
        HEADER,
        [*(row(t.subject.name, [t]) for t in timings), row("**Mean**", timings)],
        "CPU time of all processes for all of a subject's inputs, against one plain start for "
        f"each. coverage.py's is extrapolated from the first {COVERAGE_INPUTS} inputs.",
    )
    if setup.sflkit:
        print_sflkit(setup.sflkit, setup.sflkit_limit_s, timings)


def time_subject(setup: Setup, subject: Subject) -> Timing:
    progress(subject.name)
    program = subject.program
    program.run(subject.inputs / min(subject.truth))  # writes any bytecode that is missing
    plain, behaviours = cpu_of(subject.run_plainly)
    recording = program.recording("{}", "--inputs", subject.inputs)
    cold, warm = cold_and_warm(setup.tool, recording, program.env(), behaviours)
    coverage = coverage_cpu(setup.coverage, subject, behaviours) if setup.coverage else None
    return Timing(subject, behaviours, plain, cold, warm, coverage)


def coverage_cpu(python: Path, subject: Subject, plain: dict[str, Behaviour]) -> float:
    runs = list(plain)[:COVERAGE_INPUTS]
    with tempfile.TemporaryDirectory() as scratch:
        launcher = under_coverage(python, subject.in_python().library, Path(scratch))
        job = partial(subject.program.run, launcher=launcher)
        cpu, behaviours = cpu_of(lambda: on_all_cores(job, (subject.inputs / run for run in runs)))
    if behaviours != [plain[run] for run in runs]:
        sys.exit(f"coverage.py changed the behaviour of {subject.name}")
    return cpu * len(plain) / len(runs)


def row(name: str, timings: list[Timing]) -> list[str]:
    covered = [t.coverage / t.plain for t in timings if t.coverage is not None]
    return [
        name,
        f"{mean(t.plain for t in timings):.1f} s",
        times(mean(t.cold.cpu / t.plain for t in timings)),
        times(mean(t.warm.cpu / t.plain for t in timings)),
        f"{mean(t.warm.stored / len(t.behaviours) for t in timings) / 1e3:.1f} KB",
        times(mean(covered)) if covered else NOT_RUN,
    ]


def print_sflkit(python: Path, limit_s: float, timings: list[Timing]) -> None:
    # SFLKit's worker clocks itself, so several can run at once.
    estimates = on_all_cores(partial(estimate_sflkit, python, limit_s), timings)
    rows, shares = [], []
    for timing, estimate in zip(timings, estimates, strict=True):
        if isinstance(estimate, SflkitError):
            rows.append([timing.subject.name, str(estimate), "", "", ""])
            continue
        shares.append(timing.cold.cpu / estimate.cpu)
        cells = [
            f"{estimate.cpu:,.0f} s",
            str(estimate.finished),
            times(estimate.cpu / timing.plain),
        ]
        rows.append([timing.subject.name, *cells, fraction(shares[-1])])
    if shares:
        rows.append([f"**Mean of {len(shares)}**", "", "", "", fraction(mean(shares))])
    print_table(
        ["Subject", "SFLKit", "Inputs finished", "Against plain", "runsayer's share, cold"],
        rows,
        "SFLKit instruments the library, runs each input and builds its feature vector. Its CPU "
        f"time for all inputs is extrapolated from those that it finished in {limit_s:g} s; "
        "instrumenting is counted once.",
    )


def fraction(share: float) -> str:
    return f"1/{1 / share:,.0f}" if share < 0.1 else f"{share:.2f}"


def estimate_sflkit(python: Path, limit_s: float, timing: Timing) -> Estimate | SflkitError:
    subject = timing.subject
    progress(f"{subject.name} under SFLKit")
    inputs = [subject.inputs / run for run in timing.behaviours]
    setup_cpu, costs = 0.0, []
    try:
        for vector in vectors(python, subject.in_python(), inputs, limit_s):
            require_unchanged(vector, timing.behaviours[Path(vector.argument).name])
            setup_cpu = vector.setup_cpu
            costs.append(vector.cpu)
    except SflkitError as error:
        return error
    # The first input also creates most of SFLKit's predicates, so it is not typical of the rest.
    remaining = mean(costs[1:] or costs) * (len(inputs) - len(costs))
    return Estimate(setup_cpu + sum(costs) + remaining, len(costs))
