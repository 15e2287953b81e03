"""Score the default learner with answers that point at wrong lines, and with a labeller that errs.

Example: python bench/labellers.py target/release/runsayer target/bench development

Each oracle starts from one failing and one passing label, and is scored on the unseen half.
"""

import json
import shlex
import shutil
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from support import cli
from support.cli import Store
from support.markdown import print_table
from support.metrics import column_means, quality
from support.subject import Subject, load, split

ANSWERS = 20
QUESTIONS = 40
ERROR_RATE = 0.1
LABELLER = Path(__file__).parent / "support/simulated_labeller.py"
Labelling = Callable[[Subject, Store, list[str]], None]


def wrong_lines(subject: Subject, run: str) -> list[int]:
    """None are named unless both releases print as many, and end alike."""
    own, right = (side.run(subject.inputs / run) for side in (subject.program, subject.fixed))
    lines = [side.stdout.split("\n") for side in (own, right)]
    if own.exit != right.exit or len(lines[0]) != len(lines[1]):
        return []
    pairs = enumerate(zip(*lines, strict=True), start=1)
    return [number for number, (one, other) in pairs if one != other]


def answer(subject: Subject, store: Store, start: list[str], points: bool) -> None:
    for turn in range(ANSWERS):
        run = start[turn] if turn < len(start) else store.ask("next")[0]["run"]
        verdict = subject.truth[run]
        lines = wrong_lines(subject, run) if points and verdict == "fail" else []
        at = ["--at", *lines] if lines else []
        store.call("label", run, verdict, *at, env=subject.program.env())


def ask(subject: Subject, store: Store, start: list[str], error_rate: float) -> None:
    """Questions that are asked again count against the budget."""
    truth = store.folder.with_suffix(".json")
    inputs = {(subject.inputs / run).read_text(): own for run, own in subject.truth.items()}
    truth.write_text(json.dumps(inputs))
    subject.label(store, start)
    command = shlex.join([sys.executable, "-S", str(LABELLER), str(truth), str(error_rate)])
    store.call("label", "--ask", command, "--ask-in-json", "--budget", QUESTIONS - len(start))


WAYS: dict[str, Labelling] = {
    f"{ANSWERS} answers": partial(answer, points=False),
    "that point": partial(answer, points=True),
    f"{QUESTIONS} questions": partial(ask, error_rate=0),
    f"{ERROR_RATE:.0%} wrong": partial(ask, error_rate=ERROR_RATE),
}


def scores(tool: Path, subject: Subject, seed: int) -> list[float]:
    pool, test, start = split(subject.truth, seed)
    with tempfile.TemporaryDirectory() as scratch:
        recorded, unseen = (Store(tool, Path(scratch, name)) for name in ("pool", "unseen"))
        subject.record(recorded, pool)
        subject.record(unseen, test)
        recorded.call("status")  # Its facts are then read once for all copies.
        mccs = []
        for number, label in enumerate(WAYS.values()):
            store, oracle = Store(tool, Path(scratch, str(number))), Path(scratch, f"{number}.toml")
            shutil.copytree(recorded.folder, store.folder)
            label(subject, store, start)
            store.call("learn", "--out", oracle)
            rows = unseen.ask("judge", "--oracle", oracle)
            called = {row["run"]: row["p_fail"] >= 0.5 for row in rows}
            mccs.append(quality(called, subject.truth).mcc)
        return mccs


def main() -> None:
    parser = cli.parser(__doc__)
    cli.add_subjects(parser)
    parser.add_argument("--splits", type=int, default=2)
    args = parser.parse_args()
    results = {}
    for folder in args.subjects:
        subject = load(folder, args.work, args.runsayer)
        splits = [scores(args.runsayer, subject, seed) for seed in range(args.splits)]
        results[subject.name] = column_means(splits)
        cli.progress(f"{subject.name}: {' '.join(f'{own:.2f}' for own in results[subject.name])}")
    results["**Mean**"] = column_means(list(results.values()))
    print_table(
        ["Subject", *WAYS],
        [[name, *(f"{own:z.2f}" for own in mccs)] for name, mccs in results.items()],
        f"MCC on the unseen half, as means of {args.splits} splits.",
    )


if __name__ == "__main__":
    main()
