"""Run a project's suite, plainly or recorded, and read the test framework's own report."""

import hashlib
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from support.cli import Store
from support.junit import Labels, Outcomes
from support.meter import Usage, cpu_of
from support.program import repeatable_env
from support.projects.project import Project

LIMIT_S = 900
# runsayer keeps a command's output and exit status to itself. So this script, which has the
# program's name, passes both on and keeps a copy. runsayer may start it more than once.
OBSERVER = """\
#!/bin/sh
output={output}
{{
    {{ {program} "$@" 3>&-; echo $? >>"$output/statuses"; }} 2>&1 >&3 | tee -a "$output/stderr" >&2
}} 3>&1 | tee -a "$output/stdout"
exit "$(tail -n 1 "$output/statuses")"
"""


@dataclass(frozen=True)
class SuiteResult:
    outcomes: Outcomes
    exit: int | None  # none if the command never ended
    wall: float
    cpu: float


@dataclass(frozen=True)
class Recording:
    suite: SuiteResult
    exit: int  # runsayer's own
    labels: Labels  # of every run in the store
    traced: int  # runs with a call in their trace
    warnings: list[str]


def store_folder(project: Project) -> Path:
    """Return the default store, which lies where the project's own tools see it."""
    return project.folder / ".runsayer"


def run_plainly(project: Project, title: str) -> SuiteResult:
    """Any store is out of the project's folder meanwhile."""
    store, aside = store_folder(project), project.home / "store-aside"
    shutil.rmtree(aside, ignore_errors=True)
    if store.exists():
        store.rename(aside)
    result, _ = run_suite(project, project.home / title, [], {})
    if aside.exists():
        aside.rename(store)
    return result


def plain_result(project: Project, again: bool) -> SuiteResult:
    """Return the result that is kept from an earlier pass, if it has tests, unless `again`."""
    kept = project.home / "plain.json"
    if kept.exists() and not again:
        return SuiteResult(**json.loads(kept.read_text()))
    if (result := run_plainly(project, "plain")).outcomes:
        kept.write_text(json.dumps(asdict(result)))
    return result


def record(project: Project, tool: Path, number: int) -> Recording:
    """The first recording gets a new store, and later ones find it there."""
    store, output = Store(tool, store_folder(project)), project.home / f"recorded-{number}"
    if number == 1:
        shutil.rmtree(store.folder, ignore_errors=True)
    cache = project.work / "caches" / hashlib.sha256(tool.read_bytes()).hexdigest()[:16]
    prefix = [str(tool), "record", "--"]
    suite, usage = run_suite(project, output, prefix, {"XDG_CACHE_HOME": str(cache)})
    listing = subprocess.run(store.command("runs", "--json"), capture_output=True)
    runs = json.loads(listing.stdout) if listing.returncode == 0 else []
    labels = {run["run"]: run["label"] for run in runs}
    # The build tool's own warnings are passed on too.
    own = set(read(output / "stderr").splitlines())
    warnings = [
        line for line in usage.stderr.splitlines() if line.startswith("warning") and line not in own
    ]
    return Recording(suite, usage.exit, labels, count_traced(store) if runs else 0, warnings)


def count_traced(store: Store) -> int:
    with tempfile.TemporaryDirectory() as scratch:
        traces = Path(scratch, "traces")
        store.call("export", "--format", "trace-text", "--visited", "--out", traces)
        return sum(path.is_file() and path.stat().st_size > 0 for path in traces.rglob("*"))


def run_suite(
    project: Project, output: Path, prefix: list[str], variables: dict[str, str]
) -> tuple[SuiteResult, Usage]:
    """Build from nothing and test. Also return the usage of the whole command, with `prefix`."""
    for stale in (output, *(project.folder / name for name in project.BUILD_FOLDERS)):
        shutil.rmtree(stale, ignore_errors=True)
    output.mkdir()
    env = repeatable_env() | project.variables() | variables
    name, *arguments = project.words(output)
    if not (program := shutil.which(name, path=env["PATH"])):
        sys.exit(f"{project.name} needs {name} on PATH")
    observer = output / name
    observer.write_text(
        OBSERVER.format(output=shlex.quote(str(output)), program=shlex.quote(program))
    )
    observer.chmod(0o755)

    usage = run_limited([*prefix, str(observer), *arguments], env, project.folder, output / "log")
    status = max(map(int, read(output / "statuses").split()), default=None)
    observed = usage._replace(stdout=read(output / "stdout"), stderr=read(output / "stderr"))
    return SuiteResult(project.outcomes(output, observed), status, usage.wall, usage.cpu), usage


def run_limited(command: list[str], env: dict[str, str], folder: Path, log: Path) -> Usage:
    """Interrupt a command that hangs. All its output is in `log`, and given as its stderr."""

    def run() -> int:
        with log.open("wb") as file:
            process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
                env=env,
                cwd=folder,
                process_group=0,
            )
        try:
            with suppress(subprocess.TimeoutExpired):
                process.wait(LIMIT_S)
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGINT)
        return process.wait()

    start = time.perf_counter()
    cpu, status = cpu_of(run)
    return Usage(cpu, time.perf_counter() - start, 0, status, "", read(log))


def read(path: Path) -> str:
    return path.read_text(errors="replace") if path.exists() else ""
