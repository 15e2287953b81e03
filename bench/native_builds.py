"""Check that real C and Rust projects build through runsayer, and then behave as before.

Example: python bench/native_builds.py target/release/runsayer target/bench

A C program must give the same stdout, stderr and exit status on every input when it is built
plainly, when it is instrumented, and when it is recorded. A crate's tests must have the same
outcomes, and runsayer must have a run for each, labelled with its outcome. Exits 1 if not.
The builds and their stores stay in WORK/builds until the next time.
"""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from support import cargo_tests, cli, crates, junit, native
from support.c_projects import PROJECTS, Project
from support.cli import Store
from support.markdown import print_machine, print_table, times
from support.meter import Usage
from support.native import Toolchain
from support.recording_cost import measure_recording

CRATES = {"strsim": "0.11.0", "semver": "1.0.26"}
RUN_LIMIT_S = 60


class Output(NamedTuple):
    exit: int | None
    stdout: str
    stderr: str


class Result(NamedTuple):
    row: list[object]
    warnings: list[str]
    disagreements: list[str]


def fresh_folder(work: Path, name: str) -> Path:
    shutil.rmtree(folder := work / "builds" / name, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def run(project: Project, build: Path, file: Path, env: dict[str, str]) -> Output:
    done = subprocess.run(
        [str(file) if word == "{}" else word for word in project.command],
        input=b"" if "{}" in project.command else file.read_bytes(),
        capture_output=True,
        cwd=build,
        env=env,
        timeout=RUN_LIMIT_S,
    )
    texts = (text.decode(errors="replace") for text in (done.stdout, done.stderr))
    return Output(done.returncode, *texts)


def differences(title: str, expected: dict[str, Output], found: dict[str, Output]) -> list[str]:
    return [
        f"{name}, {title}: {found[name]!s:.300} where plain gave {expected[name]!s:.300}"
        for name in expected
        if found[name] != expected[name]
    ]


def compare_program(name: str, tool: Path, clang: str, work: Path, flags: list[str]) -> Result:
    project, folder = PROJECTS[name], fresh_folder(work, name)
    plain, probed = folder / "plain", folder / "instrumented"
    inputs, env = project.write_inputs(folder / "inputs"), Toolchain(clang, tool).env()

    def build_and_run(toolchain: Toolchain, build: Path) -> tuple[list[Usage], dict[str, Output]]:
        cli.progress(f"{name}: {build.name}")
        build.mkdir()
        project.unpack(build, work)
        usages = project.build(toolchain, build, flags)
        return usages, {file.name: run(project, build, file, env) for file in inputs}

    plain_steps, expected = build_and_run(Toolchain(clang), plain)
    probed_steps, unrecorded = build_and_run(Toolchain(clang, tool), probed)
    cli.progress(f"{name}: recorded")
    store = Store(tool, folder / "store")
    record = ["record", "--source", project.source, "--inputs", folder / "inputs", "--"]
    recording = measure_recording(store, [*record, *project.command], env, probed)
    shown = {case: store.ask("show", case) for case in expected}
    recorded = {
        case: Output(run["exit"], run["stdout"], run["stderr"]) for case, run in shown.items()
    }

    changed = differences("unrecorded", expected, unrecorded)
    changed_by_recording = differences("recorded", expected, recorded)
    untraced = [case for case, run in shown.items() if not (run["complete"] and run["calls_made"])]
    lines = [*changed, *changed_by_recording]
    lines += [f"{case}: the recording is incomplete or holds no call" for case in untraced]
    lines += [
        f"{file} differs between the builds"
        for file in project.configured
        if (plain / file).read_bytes() != (probed / file).read_bytes()
    ]
    before, after = (sum(usage.cpu for usage in steps) for steps in (plain_steps, probed_steps))
    warnings = native.warnings([*probed_steps, recording])
    counts = [len(inputs), *map(len, (changed, changed_by_recording, untraced, warnings))]
    row = [project.title, *counts, f"{before:.1f} s", times(after / before)]
    return Result(row, warnings, cli.abridged(lines, folder / "disagreements.txt"))


def compare_crate(name: str, tool: Path, clang: str, work: Path) -> Result:
    """Each suite runs twice: the first time includes its build."""
    folder, plain, probed = fresh_folder(work, name), Toolchain(clang), Toolchain(clang, tool)
    crate = shutil.copytree(crates.source(f"{name}:{CRATES[name]}", work), folder / name)
    with (crate / "Cargo.toml").open("a", encoding="utf-8") as manifest:
        manifest.write("\n[workspace]\n")  # or cargo looks for one in the folders above
    cli.progress(f"{name}: plain")
    plain.build(crate, "cargo", "fetch")
    before = [plain.build(crate, "cargo", "test") for _ in range(2)]
    if not (expected := cargo_tests.outcomes(name, before[0])):
        sys.exit(f"found no test in what cargo printed for {name}: {before[0].stderr[-600:]}")
    cli.progress(f"{name}: recorded")
    stores = [Store(tool, folder / store) for store in ("first-store", "store")]
    record = ["record", "--", "cargo", "test"]
    after = [measure_recording(store, record, probed.env(), crate) for store in stores]
    runs = [row for row in stores[1].ask("runs") if " - " not in row["run"]]
    labels = {row["run"]: row["label"] for row in runs}
    traced = sum(bool(stores[1].ask("show", test)["calls_made"]) for test in labels)
    cli.progress(f"{name}: instrumented")
    unrecorded = probed.build(crate, "cargo", "test")

    found = cargo_tests.outcomes(name, unrecorded)
    changed, mislabelled = junit.changed(expected, found), junit.mislabelled(expected, labels)
    lines = [
        f"{test}: plain {expected.get(test)}, unrecorded {found.get(test)}, "
        f"labelled {labels.get(test)}"
        for test in dict.fromkeys(changed + mislabelled)
    ]
    lines += [] if traced else ["no run holds a call"]
    warnings = native.warnings([*after, unrecorded])
    row: list[object] = [f"{name} {CRATES[name]}", junit.summary(expected)]
    row += [len(changed), len(mislabelled), traced, len(warnings)]
    for base, recorded in zip(before, after, strict=True):
        row += [f"{base.cpu:.1f} s", times(recorded.cpu / base.cpu)]
    return Result(row, warnings, cli.abridged(lines, folder / "disagreements.txt"))


def print_programs(results: list[Result], flags: str) -> None:
    header = ["Project", "Inputs", "Changed, unrecorded", "Changed, recorded", "Not traced"]
    print_table(
        [*header, "Warnings", "Plain build", "Instrumented"],
        (result.row for result in results),
        "An input counts as changed if its stdout, stderr or exit status differs from the plain "
        f"build's. Times are the CPU time of all processes, for one build with `{flags}`.",
    )


def print_crates(results: list[Result]) -> None:
    header = ["Crate", "Tests", "Changed, unrecorded", "Wrong labels", "Runs with calls"]
    print_table(
        [*header, "Warnings", "Build and test", "Recorded", "Test again", "Recorded"],
        (result.row for result in results),
        "Each crate's own suite under `cargo test`. Times are the CPU time of all processes. "
        "Doctests are not counted, but their time is.",
    )


def main() -> None:
    parser, names = cli.parser(__doc__), [*PROJECTS, *CRATES]
    parser.add_argument("--projects", nargs="+", choices=names, default=names)
    parser.add_argument("--clang", help="the compiler of both builds; by default, runsayer's")
    parser.add_argument("--cflags", default="-O2", help="write it as --cflags='-O0 -g'")
    args = parser.parse_args()
    clang, flags = args.clang or native.default_clang(), shlex.split(args.cflags)
    compilers = f"{native.version(clang)} and {native.version('rustc')}"
    results = {
        name: compare_crate(name, args.runsayer, clang, args.work)
        if name in CRATES
        else compare_program(name, args.runsayer, clang, args.work, flags)
        for name in args.projects
    }
    print_machine(compilers)
    if programs := [result for name, result in results.items() if name in PROJECTS]:
        print_programs(programs, args.cflags)
    if suites := [result for name, result in results.items() if name in CRATES]:
        print_crates(suites)
    for name, result in results.items():
        for warning in result.warnings:
            print(f"- {name}: {warning}")
    if lines := [
        f"{name}: {line}" for name, result in results.items() for line in result.disagreements
    ]:
        sys.exit("\n".join(lines))


if __name__ == "__main__":
    main()
