"""Time a step of training beside PyTorch's, compare the gradients, and measure `learn`'s memory.

Example: python bench/neural_speed.py target/release/runsayer target/bench

Build with `cargo build --release --bin runsayer --example step` first. Exits 1 if the gradients
differ.
"""

import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from support import cli, meter, peers
from support.markdown import print_machine, print_table, times

CALLS, WORDS, TRACES = 300, 14, 300
STEPS = {1: 30, 16: 6}  # by the runs of a batch
ROUNDS = 2
MOST_DIFFERENCE = 1e-3


def numbers(*command: object) -> list[float]:
    return [float(line) for line in subprocess.check_output(list(map(str, command))).split()]


def compare(example: Path, python: Path, runs: int, folder: Path) -> tuple[float, float, float]:
    """Return the seconds of our step and of PyTorch's, and how far the gradients differ."""
    (folder / "words").write_bytes(random.Random(runs).randbytes(runs * CALLS * WORDS * 8))
    ours, theirs = [], []
    for _ in range(ROUNDS):
        ours += numbers(example, folder, runs, STEPS[runs])[1:]
        worker = peers.BENCH / "support/torch_worker.py"
        difference, _, *steps = numbers(python, worker, folder, runs, STEPS[runs])
        theirs += steps
    return median(ours), median(theirs), difference


def memory(tool: Path, folder: Path) -> meter.Usage:
    store, rows, labels = cli.Store(tool, folder / "store"), folder / "in.csv", folder / "out.csv"
    rows.write_text("run\n" + "".join(f"r{at}\n" for at in range(TRACES)))
    verdicts = (f"r{at},{'fail' if at % 2 else 'pass'}\n" for at in range(TRACES))
    labels.write_text("run,verdict\n" + "".join(verdicts))
    program = peers.BENCH / "workloads/random_calls.py"
    options = ["--exact", "--source", program, "--inputs", rows, "--id", "run"]
    store.call("record", *options, "--", sys.executable, program)
    store.call("label", "--from", labels)
    usage = meter.measure(store.command("learn", "--learner", "neural", "--epochs", 1), os.environ)
    if usage.exit != 0:
        sys.exit(f"learn exited {usage.exit}: {usage.stderr[-600:]}")
    return usage


def main() -> None:
    args = cli.parser(__doc__).parse_args()
    example, python = args.runsayer.parent / "examples/step", peers.environment("torch", args.work)
    with tempfile.TemporaryDirectory() as scratch:
        results = {runs: compare(example, python, runs, Path(scratch)) for runs in STEPS}
        usage = memory(args.runsayer, Path(scratch))
    print_table(
        ["Batch", "runsayer", "PyTorch", "Ratio", "Gradients differ by"],
        [
            [
                runs,
                f"{ours * 1e3:.0f} ms",
                f"{theirs * 1e3:.0f} ms",
                times(ours / theirs),
                f"{gap:.0e}",
            ]
            for runs, (ours, theirs, gap) in results.items()
        ],
        f"The median step, with Adam, on traces of {CALLS} calls with 12 random words each. One "
        f"epoch on {TRACES} such traces took `learn` {usage.peak / 1e6:.0f} MB.",
    )
    print_machine()
    if not all(gap < MOST_DIFFERENCE for _, _, gap in results.values()):
        sys.exit("the gradients differ from PyTorch's")


if __name__ == "__main__":
    main()
