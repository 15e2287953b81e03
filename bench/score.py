"""Score oracles through the command line, as a person with few labels would get them.

Example: python bench/score.py target/release/runsayer target/bench development

Each seed splits a subject's runs, stratified, into a pool and a test half. The learner starts
with one failing and one passing run of the pool and asks for the rest of its labels. Its oracle
then judges the test half, which is recorded in a store of its own.
"""

import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from support import cli
from support.cli import Store
from support.metrics import column_means, quality
from support.subject import Subject, Truth, load, split

BUDGETS = (10, 20, 40)


class Score(NamedTuple):
    mcc: float
    balanced_accuracy: float
    decided: float  # share of verdicts that are not "unsure"
    wrong: float  # share of all verdicts that are decided and wrong


def grade(rows: list[dict[str, Any]], test: list[str], truth: Truth) -> Score:
    if sorted(row["run"] for row in rows) != test:
        sys.exit("judge did not give one verdict for each run")
    decided = [row for row in rows if row["verdict"] != "unsure"]
    wrong = sum(row["verdict"] != truth[row["run"]] for row in decided)
    mcc, balanced, _ = quality({row["run"]: row["p_fail"] >= 0.5 for row in rows}, truth)
    return Score(mcc, balanced, len(decided) / len(rows), wrong / len(rows))


def trial(tool: Path, subject: Subject, seed: int) -> dict[int, Score]:
    pool, test, start = split(subject.truth, seed)
    scores = {}
    with tempfile.TemporaryDirectory() as scratch:
        pool_store, test_store = (Store(tool, Path(scratch, name)) for name in ("pool", "test"))
        oracle = Path(scratch, "oracle")
        subject.record(pool_store, pool)
        subject.record(test_store, test)
        for given in range(1, max(BUDGETS) + 1):
            run = start.pop() if start else pool_store.ask("next")[0]["run"]
            pool_store.call("label", run, subject.truth[run])
            if given in BUDGETS:
                pool_store.call("learn", "--out", oracle)
                rows = test_store.ask("judge", "--oracle", oracle)
                scores[given] = grade(rows, test, subject.truth)
    return scores


def average(scores: list[dict[int, Score]]) -> dict[int, Score]:
    return {n: Score(*column_means(score[n] for score in scores)) for n in BUDGETS}


def score_all(tool: Path, work: Path, folders: list[Path], seeds: int) -> dict[int, Score]:
    """Print each subject's mean scores and return the means over subjects."""
    by_subject = []
    for folder in folders:
        subject = load(folder, work, tool)
        means = average([trial(tool, subject, seed) for seed in range(seeds)])
        print(f"{folder.name:26}", *(f"MCC@{n} {means[n].mcc:.2f}" for n in BUDGETS), flush=True)
        by_subject.append(means)
    return average(by_subject)


def main() -> None:
    parser = cli.parser(__doc__)
    cli.add_subjects(parser)
    parser.add_argument("--seeds", type=int, default=10)
    args = parser.parse_args()
    for budget, score in score_all(args.runsayer, args.work, args.subjects, args.seeds).items():
        cells = (f"{name} {value:.3f}" for name, value in score._asdict().items())
        print(f"{budget} labels:", *cells)


if __name__ == "__main__":
    main()
