"""Time the commands that a person waits for, on small and on large stores.

Example: python bench/asking.py target/release/runsayer target/bench \\
    bench/subjects/python/semver_compare

Past 400 runs, the subject's generator makes more inputs.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from support import cli, peers, review_session
from support.cli import Store
from support.generator import write_inputs
from support.markdown import print_table
from support.subject import Subject, load, split

LABELS = 20
ANSWERS = 40
LINKAGE = Path(__file__).parent / "support/linkage_worker.py"


def measure(command: list[str], env: dict[str, str] | None = None) -> tuple[float, float]:
    """Return the seconds that pass, and the peak memory in MB."""
    start, quiet = time.perf_counter(), subprocess.DEVNULL
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=quiet, env=env).pid, 0)
    if status:
        sys.exit(f"{' '.join(command[:4])} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def cost(command: list[str], tries: int = 1) -> str:
    seconds, memory = zip(*(measure(command) for _ in range(tries)), strict=True)
    return f"{median(seconds):.2f} s, {max(memory):.0f} MB"


def scipy_linkage(store: Store, runs: int, work: Path) -> str:
    pairs = [[row["input"], row["output"]] for row in store.ask("next", "--count", runs)]
    command = [peers.environment("scipy", work), LINKAGE]
    return f"{float(subprocess.check_output(command, input=json.dumps(pairs), text=True)):.2f} s"


class Judge(dict[str, str]):
    """The true verdict of any input, found by running both releases when it is first needed."""

    def __init__(self, subject: Subject, inputs: Path) -> None:
        super().__init__(subject.truth)
        self.buggy, self.fixed, self.inputs = subject.program, subject.fixed, inputs

    def __missing__(self, run: str) -> str:
        is_same = self.buggy.run(self.inputs / run) == self.fixed.run(self.inputs / run)
        return "pass" if is_same else "fail"


def row(tool: Path, folder: Path, subject: Subject, runs: int, work: Path) -> list[str]:
    pool, test, start = split(subject.truth, 0)
    with tempfile.TemporaryDirectory() as scratch:
        store, inputs = Store(tool, Path(scratch, "store")), Path(scratch, "inputs")
        inputs.mkdir()
        known = [*pool, *test][: max(runs, len(pool))]
        for run in known:
            (inputs / run).write_bytes((subject.inputs / run).read_bytes())
        if runs > len(known):
            write_inputs(folder, inputs / "more", runs - len(known))
        recording = subject.program.recording("{}", "--inputs", inputs)
        recorded, _ = measure(store.command(*recording), subject.program.env())
        cells = [
            f"{recorded:.1f} s",
            cost(store.command("triage")),
            cost(store.command("triage"), 3),
        ]
        cells += [
            cost(store.command("triage", "--method", "tokens")),
            scipy_linkage(store, runs, work),
        ]

        reviewed = Store(tool, shutil.copytree(store.folder, Path(scratch, "reviewed")))
        pauses = review_session.pauses(reviewed, Judge(subject, inputs), ANSWERS)
        cells.append(f"{median(pauses):.2f} s, at most {max(pauses):.2f} s")
        subject.label(store, [*start, *(run for run in pool if run not in start)][:LABELS])
        cells += [cost(store.command(command), 3) for command in ("next", "learn")]
    return [subject.name, f"{runs:,}", *cells]


def main() -> None:
    parser = cli.parser(__doc__)
    cli.add_subjects(parser)
    parser.add_argument("--runs", type=int, nargs="+", default=[200, 1000, 10_000])
    args = parser.parse_args()
    subjects = {folder: load(folder, args.work, args.runsayer) for folder in args.subjects}
    header = ["Subject", "Runs", "Recording", "First `triage`", "`triage`", "by tokens"]
    header += ["SciPy's `linkage`", "A key in `review`", "`next`", "`learn`"]
    print_table(
        header,
        [
            row(args.runsayer, *item, runs, args.work)
            for item in subjects.items()
            for runs in args.runs
        ],
        "Elapsed time and peak memory. The first command after a recording derives the facts, "
        "whichever it is, and later ones read them from the store. SciPy's time is that of "
        "`pdist` and average `linkage` alone, on the 256 commonest tokens. A key is the median of "
        f"the first {ANSWERS} answers, until the next question shows. `next` and `learn` have "
        f"{LABELS} labels.",
    )


if __name__ == "__main__":
    main()
