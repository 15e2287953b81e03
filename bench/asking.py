"""Time `next` and `learn` with 20 labels, beside the recording of the same runs.

Example: python bench/asking.py target/release/runsayer target/bench bench/subjects/python/sem*/

Past 400 runs, the subject's generator makes more inputs, which stay unlabelled.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from support import cli
from support.cli import Store
from support.markdown import print_table
from support.subject import Subject, load, split

LABELS = 20
GENERATE = "import generate, sys; generate.COUNT = int(sys.argv.pop()); generate.main()"


def measure(command: list[str], env: dict[str, str] | None = None) -> tuple[float, float]:
    """Return the seconds that pass, and the peak memory in MB."""
    start, quiet = time.perf_counter(), subprocess.DEVNULL
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=quiet, env=env).pid, 0)
    if status:
        sys.exit(f"{' '.join(command[:4])} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def row(tool: Path, folder: Path, subject: Subject, runs: int) -> list[str]:
    pool, test, start = split(subject.truth, 0)
    with tempfile.TemporaryDirectory() as scratch:
        store, inputs = Store(tool, Path(scratch, "store")), Path(scratch, "inputs")
        inputs.mkdir()
        known = [*pool, *test][: max(runs, len(pool))]
        for run in known:
            (inputs / run).write_bytes((subject.inputs / run).read_bytes())
        if runs > len(known):
            more = [str(inputs / "more"), str(runs - len(known))]
            subprocess.run([sys.executable, "-B", "-c", GENERATE, *more], cwd=folder, check=True)
        recording = subject.program.recording("{}", "--inputs", inputs)
        recorded, _ = measure(store.command(*recording), subject.program.env())
        for run in [*start, *(run for run in pool if run not in start)][:LABELS]:
            store.call("label", run, subject.truth[run])
        first, first_memory = measure(store.command("next"))
        later = [[measure(store.command(it)) for _ in range(3)] for it in ("next", "learn")]
    seconds = [recorded, first, *(median(it[0] for it in tries) for tries in later)]
    memory = [first_memory, max(it[1] for tries in later for it in tries)]
    cells = [*(f"{it:.2f} s" for it in seconds), *(f"{it:.0f} MB" for it in memory)]
    return [subject.name, f"{runs:,}", *cells]


def main() -> None:
    parser = cli.parser(__doc__)
    parser.add_argument("subjects", type=cli.absolute, nargs="+", help="subject folders")
    parser.add_argument("--runs", type=int, nargs="+", default=[200, 10_000])
    args = parser.parse_args()
    subjects = {folder: load(folder, args.work) for folder in args.subjects}
    print_table(
        [
            "Subject",
            "Runs",
            "Recording",
            "First `next`",
            "`next`",
            "`learn`",
            "Memory: first",
            "later",
        ],
        [row(args.runsayer, *subject, runs) for subject in subjects.items() for runs in args.runs],
        "Elapsed time. The first command after a recording derives the facts, and later ones read "
        "them from the store.",
    )


if __name__ == "__main__":
    main()
