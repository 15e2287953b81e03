"""Install both releases of a subject, generate its inputs and label them.

Usage: python bench/prepare.py SUBJECT_DIR WORK_DIR   (Python 3.11 or later, POSIX)

A run fails when the buggy release's stdout or exit status differs from the fixed one's.
Each step records what it was built from in WORK_DIR/.stamps and is skipped while that holds.
"""

import hashlib
import importlib
import json
import os
import shutil
import signal
import subprocess
import sys
import tomllib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import CodeType

RUN_LIMIT_S = 20
WORKER_FLAG = "--worker"
Outcome = tuple[int, str]  # exit status, stdout


def run_forked(code: CodeType, path: Path) -> Outcome:
    """Run the compiled harness on one input in a child of this process."""
    reader, writer = os.pipe()
    if (pid := os.fork()) == 0:
        status = 1
        try:
            os.dup2(writer, 1)
            os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
            signal.alarm(RUN_LIMIT_S)
            sys.argv = [code.co_filename, str(path)]
            exec(code, {"__name__": "__main__", "__file__": code.co_filename})
            status = 0
        except SystemExit as stop:
            status = stop.code if isinstance(stop.code, int) else int(stop.code is not None)
        finally:
            sys.stdout.flush()
            os._exit(status)
    os.close(writer)
    with open(reader, encoding="utf-8", errors="backslashreplace", newline="") as pipe:
        stdout = pipe.read()
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), stdout


def worker(harness: str, inputs: str, *imports: str) -> None:
    """Import the library once, then print every input's outcome as one JSON object."""
    for name in imports:
        importlib.import_module(name)
    code = compile(Path(harness).read_bytes(), harness, "exec")
    print(json.dumps({p.name: run_forked(code, p) for p in sorted(Path(inputs).iterdir())}))


def outcomes(library: Path, harness: Path, inputs: Path, imports: list[str]) -> dict[str, Outcome]:
    """Run the worker with nothing but the standard library and `library` importable."""
    env = {**os.environ, "PYTHONPATH": str(library), "PYTHONHASHSEED": "0", "PYTHONUTF8": "1"}
    command = [sys.executable, "-S", __file__, WORKER_FLAG, str(harness), str(inputs), *imports]
    report = json.loads(subprocess.check_output(command, env=env))
    if killed := [run for run, (status, _) in report.items() if status < 0]:
        sys.exit(f"{library}: timed out or killed on {', '.join(killed)}")
    return {run: (status, stdout) for run, (status, stdout) in report.items()}


def label(harness: Path, work: Path, imports: list[str]) -> None:
    buggy = outcomes(work / "buggy", harness, work / "inputs", imports)
    fixed = outcomes(work / "fixed", harness, work / "inputs", imports)
    rows = [f"{run},{'pass' if buggy[run] == fixed[run] else 'fail'}\n" for run in buggy]
    (work / "labels.csv").write_text("run,verdict\n" + "".join(rows), encoding="utf-8")


def step(product: Path, sources: object, build: Callable[[], object]) -> str:
    """Build `product` unless it was last built from the same `sources`; return their digest."""
    digest = hashlib.sha256(repr(sources).encode()).hexdigest()
    stamp = product.parent / ".stamps" / product.name
    if not (product.exists() and stamp.exists() and stamp.read_text() == digest):
        stamp.parent.mkdir(parents=True, exist_ok=True)
        stamp.unlink(missing_ok=True)
        if product.is_dir():
            shutil.rmtree(product)
        product.unlink(missing_ok=True)
        build()
        stamp.write_text(digest)
    return digest


def prepare(subject: Path, work: Path) -> None:
    spec = tomllib.loads((subject / "subject.toml").read_text(encoding="utf-8"))
    harness, generator, inputs = subject / "harness.py", subject / "generate.py", work / "inputs"
    pip = [sys.executable, "-m", "pip", "install", "-q", "--disable-pip-version-check", "--no-deps"]
    digests = []
    for side in ("buggy", "fixed"):
        pins = [f"{spec['package']}=={spec[side]}", *spec["requirements"]]
        install = partial(subprocess.check_call, [*pip, "--target", str(work / side), *pins])
        digests.append(step(work / side, (pins, sys.version_info[:2]), install))
    generate = partial(subprocess.check_call, [sys.executable, str(generator), str(inputs)])
    digests.append(step(inputs, generator.read_bytes(), generate))
    labels = work / "labels.csv"
    step(labels, (digests, harness.read_bytes()), partial(label, harness, work, spec["imports"]))
    rows = labels.read_text(encoding="utf-8").splitlines()[1:]
    print(f"{subject.name}: {sum(row.endswith(',fail') for row in rows)} of {len(rows)} runs fail")


if __name__ == "__main__":
    if sys.argv[1:2] == [WORKER_FLAG]:
        worker(*sys.argv[2:])
    elif len(sys.argv) == 3:
        prepare(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve())
    else:
        sys.exit(__doc__)
