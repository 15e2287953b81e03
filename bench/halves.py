"""Learn from the labels of half a subject's runs, and judge the other half.

Example: python bench/halves.py target/release/runsayer target/bench development

All runs are recorded once, in a store that never gets a label, and compared with unrecorded runs.
Each seed then records its pool alone in a new store and learns there. That oracle judges the first
store, and only its verdicts on the test half count. Exits 1 if recording changed any behaviour.
"""

import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from support import cli
from support.cli import Store
from support.markdown import print_table
from support.metrics import column_means, quality
from support.recording_cost import changed_runs
from support.subject import Subject, Truth, load, split

SaidFail = dict[str, bool]


class Result(NamedTuple):
    name: str
    runs: int
    changed: list[str]
    scores: list[float]  # the share that fails, then three figures for each of three judges


def by_oracle(subject: Subject, learner: str, pool: list[str], judged: Store) -> SaidFail:
    with tempfile.TemporaryDirectory() as scratch:
        store = Store(judged.tool, Path(scratch, "pool"))
        labels, oracle = Path(scratch, "labels.csv"), Path(scratch, "oracle")
        labels.write_text("run,verdict\n" + "".join(f"{r},{subject.truth[r]}\n" for r in pool))
        subject.record(store, pool)
        store.call("label", "--from", labels)
        store.call("learn", "--learner", learner, "--out", oracle)
        return {row["run"]: row["p_fail"] >= 0.5 for row in judged.ask("judge", "--oracle", oracle)}


def by_size(sizes: dict[str, int], pool: Truth) -> SaidFail:
    """Blame the inputs above one size, or those below it: whichever has the pool's best MCC."""
    rules = [
        {run: (size > threshold) == larger for run, size in sizes.items()}
        for threshold in sorted({sizes[run] for run in pool})
        for larger in (True, False)
    ]
    return max(rules, key=lambda said: quality({run: said[run] for run in pool}, pool).mcc)


def evaluate(tool: Path, subject: Subject, learner: str, seeds: int) -> Result:
    cli.progress(subject.name)
    truth, plain = subject.truth, subject.run_plainly()
    crashed = {run: behaviour.exit != 0 for run, behaviour in plain.items()}
    sizes = {run: (subject.inputs / run).stat().st_size for run in truth}
    trials = []
    with tempfile.TemporaryDirectory() as scratch:
        everything = Store(tool, Path(scratch, "all"))
        subject.record(everything, list(truth))
        changed = changed_runs(everything, plain)
        for seed in range(seeds):
            pool, test, _ = split(truth, seed)
            learned = by_oracle(subject, learner, pool, everything)
            judges = (learned, crashed, by_size(sizes, {run: truth[run] for run in pool}))
            qualities = (quality({run: said[run] for run in test}, truth) for said in judges)
            trials.append([figure for figures in qualities for figure in figures])
    failing = list(truth.values()).count("fail") / len(truth)
    return Result(subject.name, len(truth), changed, [failing, *column_means(trials)])


def row(name: str, results: list[Result]) -> list[str]:
    runs, changed = sum(r.runs for r in results), sum(len(r.changed) for r in results)
    failing, *figures = column_means(result.scores for result in results)
    cells = (f"{figure:z.2f}" for figure in figures)
    return [name, f"{runs - changed} of {runs}", f"{failing:.0%}", *cells]


def main() -> None:
    parser = cli.parser(__doc__)
    cli.add_subjects(parser)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--learner", default="tree")
    args = parser.parse_args()
    subjects = [load(folder, args.work, args.runsayer) for folder in args.subjects]
    results = [evaluate(args.runsayer, subject, args.learner, args.seeds) for subject in subjects]

    judges = (args.learner.capitalize(), "Crashed", "Input size")
    columns = (column for judge in judges for column in (f"{judge}: MCC", "bal. acc.", "acc."))
    print_table(
        ["Subject", "Unchanged", "Failing", *columns],
        [*(row(result.name, [result]) for result in results), row("**Mean**", results)],
        "Matthews correlation, balanced accuracy and accuracy on the unseen half; means of "
        f"{args.seeds} stratified splits. A run is unchanged if its recorded stdout and exit "
        'status equal those of an unrecorded run. "Crashed" fails the runs that exit with an '
        'error; "input size" is the best threshold on the labelled half.',
    )
    if changed := [f"{result.name}/{run}" for result in results for run in result.changed]:
        sys.exit(f"recording changed {len(changed)} runs: {', '.join(changed[:20])}")


if __name__ == "__main__":
    main()
