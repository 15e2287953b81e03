"""Measure what runsayer does for a user who has no failing run yet.

Example: python bench/triage.py target/release/runsayer target/bench development

Each subject is taken with all of its runs, and several times with its failures thinned to 2%.
"""

import random
import shutil
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

from support import cli, paper_tables
from support.cli import Store
from support.markdown import print_table
from support.metrics import column_means
from support.subject import Subject, load

THINNED = 0.02
ANSWERS = 40


@dataclass(frozen=True)
class Trial:
    """What came of one store."""

    looks: list[float]  # as shares of random order's: the default, then the paper's method
    whole_job: list[float]  # the MCC from asked answers, then from random ones
    clusterings: paper_tables.Clusterings


def looks(rows: list[dict[str, Any]], subject: Subject) -> float:
    """Each run is picked supposing that the earlier ones pass, so no label need be given."""
    fails = [subject.truth[row["run"]] == "fail" for row in rows]
    return (fails.index(True) + 1) / ((len(fails) + 1) / (sum(fails) + 1))


def evaluate(store: Store, splits: int, *options: object) -> dict[str, float]:
    result: dict[str, float] = store.ask("eval", "--splits", splits, *options)["budgets"][0][
        "learner"
    ]
    return result


def trial(store: Store, subject: Subject, splits: int) -> Trial:
    """Leave the store fully labelled. With no splits, the whole job is not measured."""
    orders = [store.ask("triage"), store.ask("triage", "--method", "tokens")]
    clusterings = paper_tables.collect(store, subject.truth)
    subject.label(store, [row["run"] for row in orders[0]])
    job = ["--from-nothing", "--budgets", ANSWERS, "--ask"]
    mccs = [evaluate(store, splits, *job, ask)["mcc"] for ask in ("asked", "random") if splits]
    return Trial([looks(order, subject) for order in orders], mccs, clusterings)


def with_all_labels(store: Store, splits: int) -> list[float]:
    """Return novelty's false alarms and failures caught, then how `--failing` splits the runs."""
    half = ["--learner", "novelty", "--ask", "random", "--budgets", 10**6]
    novelty = evaluate(store, splits, *half)
    sizes = Counter(row["cluster"] for row in store.ask("triage", "--failing"))
    largest = max(sizes.values()) / sizes.total()
    return [1 - novelty["specificity"], novelty["recall"], len(sizes), largest]


def measure(
    tool: Path, subject: Subject, draws: int, splits: int
) -> tuple[list[Trial], list[float]]:
    """The first trial has all of the runs."""
    cli.progress(subject.name)
    passing, failing = subject.with_verdict("pass"), subject.with_verdict("fail")
    few = round(len(passing) * THINNED / (1 - THINNED))
    with tempfile.TemporaryDirectory() as scratch:
        base = Store(tool, Path(scratch, "passing"))
        subject.record(base, passing)

        def with_failures(name: object, runs: list[str]) -> Store:
            store = Store(tool, shutil.copytree(base.folder, Path(scratch, str(name))))
            subject.record(store, runs)
            return store

        whole = with_failures("all", failing)
        trials = [trial(whole, subject, splits)]
        for draw in range(draws):
            store = with_failures(draw, random.Random(draw).sample(failing, few))
            trials.append(trial(store, subject, splits if draw == 0 else 0))
        return trials, with_all_labels(whole, splits)


def figures(trials: list[Trial], labelled: list[float]) -> list[float]:
    natural, *thinned = trials
    thinned_looks = column_means(trial.looks for trial in thinned)
    return [*thinned_looks, *natural.looks, *natural.whole_job, *thinned[0].whole_job, *labelled]


def row(name: str, values: list[float]) -> list[str]:
    *ratios, false_alarms, caught, groups, largest = values
    shares = [f"{false_alarms:.1%}", f"{caught:.0%}", f"{groups:.2g}", f"{largest:.0%}"]
    return [name, *(f"{ratio:z.2f}" for ratio in ratios), *shares]


def main() -> None:
    parser = cli.parser(__doc__)
    cli.add_subjects(parser)
    parser.add_argument("--draws", type=int, default=8, help="of the failures that are kept")
    parser.add_argument("--splits", type=int, default=5)
    args = parser.parse_args()
    subjects = [load(folder, args.work, args.runsayer) for folder in args.subjects]
    results = {
        subject.name: measure(args.runsayer, subject, args.draws, args.splits)
        for subject in subjects
    }

    table = {name: figures(*result) for name, result in results.items()}
    table["**Mean**"] = [mean(column) for column in zip(*table.values(), strict=True)]
    header = ["Subject", "Looks, 2%", "paper", "Looks, own rate", "paper"]
    header += ["MCC, own rate", "random", "MCC, 2%", "random"]
    header += ["Novelty: false alarms", "caught", "Causes", "largest"]
    print_table(
        header,
        [row(*item) for item in table.items()],
        "Looks are the runs looked at until the first failure, as a share of the number that "
        f"random order is expected to take; at 2%, the mean of {args.draws} draws of the failures. "
        "The paper's method has average linkage and 15% clusters. MCC is on the unseen half after "
        f"{ANSWERS} answers from no label, asked or random, as the mean of {args.splits} splits; "
        "at 2%, of the first draw. Novelty is set to 5%, learns from the passing runs of one half "
        "and judges the other half. Causes are the groups of `triage --failing` with every run "
        "labelled, and the share of the failures in the largest.",
    )
    trials = [trials for trials, _ in results.values()]
    natural = [draws[0].clusterings for draws in trials]
    paper_tables.print_all(natural, [draw.clusterings for draws in trials for draw in draws[1:]])


if __name__ == "__main__":
    main()
