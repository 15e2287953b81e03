"""Measure what runsayer adds to a C function call, beside uftrace, and to a build; both on Lua.

Example: python bench/native_speed.py target/release/runsayer target/bench

The tools take turns, so that drift in the machine's speed falls on all of them, and the best time
of each counts. Exits 1 if a tool changes the output, or if a recording is incomplete or holds no
call. A missed target is only reported.
"""

import sys
import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from support import cli, native, uftrace
from support.c_projects import LUA, lua_source
from support.cli import Store
from support.markdown import print_machine, print_table, times
from support.meter import Usage, measure
from support.native import CLibrary, NativeProgram, Toolchain
from support.recording_cost import measure_recording
from support.steps import step

MAIN, SCRIPT = LUA / "main.c", LUA / "calls.lua"
# Lua would seed its hashes from the clock, and the number of calls would vary.
FIXED_SEED = "-Dluai_makeseed(L)=0"
# A few million calls at each level: inlining leaves fewer in a round.
ROUNDS = {"O0": 300, "O2": 800}
TOOLS = {
    "plain": "Plain",
    "unrecorded": "Instrumented, unrecorded",
    "calls": "runsayer, calls and their values",
    "everything": "runsayer, everything",
    "uftrace": "`uftrace record -a`",
}
CALL_TARGETS = {"calls": 0.25, "everything": 1}  # of what uftrace adds
CALLS_ONLY = ["--keep", "calls,arguments,results"]
BUILD_TARGET = 2
PARTS = ("calls", "builds")
Job = Callable[[int], Usage]  # takes the number of rounds


class Time(NamedTuple):
    cpu: float
    wall: float


def best(usages: list[Usage]) -> Time:
    return Time(min(usage.cpu for usage in usages), min(usage.wall for usage in usages))


def against(target: float, ratio: float) -> str:
    return f"{times(target)}, {'met' if ratio <= target else 'missed'}"


def interpreter(lua: CLibrary, toolchain: Toolchain, folder: Path, *flags: str) -> NativeProgram:
    def build() -> None:
        cli.progress(f"building {folder}")
        for warning in native.warnings(lua.build(toolchain, MAIN, folder, *flags)):
            cli.progress(warning)

    step(folder, (lua, flags, MAIN.read_bytes(), toolchain.identity()), build)
    return NativeProgram(folder / MAIN.stem, lua.folder, arguments=(str(SCRIPT),))


def start(program: NativeProgram, rounds: int) -> Usage:
    return measure(program.command(rounds), program.env())


def record(
    tool: Path, program: NativeProgram, options: list[str], rounds: int
) -> tuple[Usage, int]:
    """Return what a recording cost, with the program's own exit and stdout; and its calls."""
    with tempfile.TemporaryDirectory() as scratch:
        store = Store(tool, Path(scratch, "store"))
        usage = measure_recording(store, program.recording(rounds, *options), program.env())
        run = store.ask("show", "main")
    if not (run["complete"] and run["calls_made"]):
        sys.exit(f"the recording of {program.instrumented} is incomplete or holds no call")
    return usage._replace(exit=run["exit"], stdout=run["stdout"]), run["calls_made"]


def take_turns(jobs: dict[str, Job], rounds: int, repeats: int) -> dict[str, Time]:
    """The first job is the plain run."""
    usages: dict[str, list[Usage]] = {name: [] for name in jobs}
    for _ in range(repeats):
        for name, job in jobs.items():
            usages[name].append(usage := job(rounds))
            cli.progress(f"{name}, {rounds} rounds: {usage.cpu:.3f} s")
            if usage.exit != 0 or usage.stdout != usages["plain"][0].stdout:
                sys.exit(f"{name}: exit {usage.exit}, {usage.stdout!r} {usage.stderr[-600:]}")
    return {name: best(usages[name]) for name in jobs}


def call_jobs(
    lua: CLibrary, tool: Path, clang: str, folder: Path, level: str
) -> tuple[dict[str, Job], Callable[[int], tuple[int, int]]]:
    """Return a job for each tool, and a way to count runsayer's and uftrace's calls."""
    plain = interpreter(lua, Toolchain(clang), folder / "plain", level)
    probed = interpreter(lua, Toolchain(clang, tool), folder / "instrumented", level)
    profiled = interpreter(lua, Toolchain(clang), folder / "profiled", level, *uftrace.FLAGS)
    recordable = replace(plain, instrumented=probed.executable)
    jobs: dict[str, Job] = {
        "plain": partial(start, plain),
        "unrecorded": partial(start, probed),
        "calls": lambda rounds: record(tool, recordable, CALLS_ONLY, rounds)[0],
        "everything": lambda rounds: record(tool, recordable, [], rounds)[0],
        "uftrace": partial(uftrace.record, profiled),
    }
    return jobs, lambda rounds: (
        record(tool, recordable, CALLS_ONLY, rounds)[1],
        uftrace.count_calls(profiled, rounds),
    )


def print_calls(
    level: str, jobs: dict[str, Job], rounds: int, calls: tuple[int, int], repeats: int
) -> None:
    idle, busy = (take_turns(jobs, count, repeats) for count in (0, rounds))
    plain, rows = busy["plain"], []
    ours, theirs = calls
    peer = busy["uftrace"].cpu - plain.cpu
    for name, time in busy.items():
        row = [TOOLS[name], f"{time.cpu:.3f} s", f"{time.wall:.3f} s", f"{idle[name].cpu:.3f} s"]
        added = max(time.cpu - plain.cpu, 0)
        each = added / (theirs if name == "uftrace" else ours)
        ratio = each / (peer / theirs)
        costs = [times(added / peer), f"{each * 1e9:.0f} ns", times(ratio)]
        row += costs if name != "plain" else [""] * len(costs)
        rows.append([*row, against(CALL_TARGETS[name], ratio) if name in CALL_TARGETS else ""])
    added_columns = ["Added, of uftrace's", "Added per call", "Of uftrace's"]
    print_table(
        [f"`{level}`", "CPU", "Elapsed", "Start", *added_columns, "Target"],
        rows,
        f"runsayer records {ours:,} calls, and uftrace {theirs:,}, none of them inlined; "
        f"best of {repeats}. "
        'What a tool adds is CPU time of all processes, its start included. "Start" is the CPU '
        "time with no work to do.",
    )


def build_row(lua: CLibrary, tool: Path, clang: str, flags: list[str], repeats: int) -> list[str]:
    cli.progress(f"building with {' '.join(flags)}")
    toolchains = Toolchain(clang), Toolchain(clang, tool)
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        sides = list(zip(toolchains, (Path(first), Path(second)), strict=True))

        def both(action: Callable[..., Usage], file: Path) -> tuple[float, float]:
            turns = [
                [action(toolchain, file, into, *flags).cpu for toolchain, into in sides]
                for _ in range(repeats)
            ]
            plain, probed = map(min, zip(*turns, strict=True))
            return plain, probed

        files = {file.name: both(lua.compile, file) for file in lua.files()}
        linking = both(lua.link, MAIN)
    plain, probed = map(sum, zip(*files.values(), linking, strict=True))
    worst, name = max((after / before, name) for name, (before, after) in files.items())
    cells = [f"{plain:.1f} s", f"{probed:.1f} s", times(probed / plain)]
    cells += [against(BUILD_TARGET, probed / plain), f"{times(worst)}, {name}"]
    return [f"`{' '.join(flags)}`", *cells]


def main() -> None:
    parser = cli.parser(__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--levels", nargs="+", choices=list(ROUNDS), default=list(ROUNDS))
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of rounds")
    parser.add_argument("--clang", help="the compiler of all builds; by default, runsayer's")
    args = parser.parse_args()
    tool, clang = args.runsayer, args.clang or native.default_clang()
    lua = CLibrary(lua_source(args.work), (FIXED_SEED,))

    tools = [clang, "uftrace"] if "calls" in args.parts else [clang]
    print_machine(" and ".join(map(native.version, tools)))
    if "calls" in args.parts:
        for level in args.levels:
            jobs, count = call_jobs(lua, tool, clang, args.work / "lua" / level, f"-{level}")
            rounds = max(1, round(ROUNDS[level] * args.scale))
            print_calls(f"-{level}", jobs, rounds, count(rounds), args.repeats)
    if "builds" in args.parts:
        settings = [[f"-{level}", *debug] for level in args.levels for debug in ([], ["-g"])]
        print_table(
            ["Flags", "Plain", "Instrumented", "Ratio", "Target", "Worst file"],
            [build_row(lua, tool, clang, flags, args.repeats) for flags in settings],
            f"CPU time to compile Lua's {len(lua.files())} files one by one and link them; "
            f"best of {args.repeats} for each file.",
        )


if __name__ == "__main__":
    main()
