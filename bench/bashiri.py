"""Repeat the first experiment of BASHIRI's paper, on its eight bugs and with its label counts.

Example: python bench/bashiri.py target/release/runsayer target/bench

For each bug, 30 oracles are learned from 1 to 3 failing and 3 to 27 passing runs, each in a store
that holds no others. Each judges 100 failing and 100 passing runs that no oracle was trained on,
which are recorded in a store of their own. Stores and oracles stay in WORK/tests4py/BUG/stores.
"""

import shutil
from collections import defaultdict
from pathlib import Path

from halves import SaidFail, by_size

from support import cli
from support.cli import Store
from support.markdown import print_table
from support.metrics import column_means
from support.subject import Truth
from support.tests4py.bugs import BUGS, Figures
from support.tests4py.trials import LABEL_COUNTS, Trials, prepare

Scores = dict[str, list[Figures]]  # for each judge, in the order of the training sets


def grade(said_fail: SaidFail, test: Truth) -> Figures:
    pairs = [(said_fail[run], verdict == "fail") for run, verdict in test.items()]
    right = [pairs.count((True, True)), pairs.count((False, False))]
    wrong = len(pairs) - sum(right)
    macro_f1 = sum(2 * hits / (2 * hits + wrong) for hits in right) / 2
    return Figures(sum(right) / len(pairs), macro_f1, wrong == 0)


def by_oracle(store: Store, learner: str, judged: Store) -> SaidFail:
    oracle = store.folder.with_name(f"{store.folder.name}-{learner}.toml")
    store.call("learn", "--learner", learner, "--out", oracle)
    return {row["run"]: row["p_fail"] >= 0.5 for row in judged.ask("judge", "--oracle", oracle)}


def evaluate(tool: Path, trials: Trials, with_unlabelled: bool) -> Scores:
    subject, folder = trials.subject, trials.subject.inputs.with_name("stores")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    judged, pool = Store(tool, folder / "test"), Store(tool, folder / "pool")
    subject.record(judged, trials.test)
    if with_unlabelled:
        subject.record(pool, sorted(subject.truth.keys() - trials.test))
    test = {run: subject.truth[run] for run in trials.test}
    sizes = {run: (subject.inputs / run).stat().st_size for run in subject.truth}

    scores: Scores = defaultdict(list)
    for number, runs in enumerate(trials.training):
        store = Store(tool, folder / f"{number:02}")
        subject.record(store, runs)
        subject.label(store, runs)
        said = {name: by_oracle(store, name.lower(), judged) for name in ("Rules", "Tree")}
        said["Crashed"] = trials.crashed
        said["Input size"] = by_size(sizes, {run: subject.truth[run] for run in runs})
        if with_unlabelled:
            larger = Store(tool, shutil.copytree(pool.folder, folder / f"{number:02}-unlabelled"))
            subject.label(larger, runs)
            said["Rules, with unlabelled runs"] = by_oracle(larger, "rules", judged)
            shutil.rmtree(larger.folder)
        for judge, said_fail in said.items():
            scores[judge].append(grade(said_fail, test))
    return scores


def cell(figures: list[Figures]) -> str:
    accuracy, macro_f1, perfect = column_means(figures)
    return f"{accuracy:.2%} / {macro_f1:.3f} / {perfect:.1%}"


def report(results: dict[str, Scores]) -> None:
    published = {bug.name: bug.published for bug in BUGS if bug.name in results}
    judges = list(next(iter(results.values())))
    pooled = [[one for scores in results.values() for one in scores[judge]] for judge in judges]
    rows = [[name, cell([published[name]]), *map(cell, results[name].values())] for name in results]
    print_table(
        ["Bug", "BASHIRI, published", *judges],
        [*rows, ["**Mean**", cell(list(published.values())), *map(cell, pooled)]],
        "Accuracy / macro F1 / share of perfect oracles, as means of 30 oracles for each bug. "
        '"Crashed" fails the runs that exit with an error; "input size" is the best threshold on '
        "the labelled runs.",
    )
    print_table(
        ["Failing + passing labels", *judges],
        (
            [f"{failing} + {passing}", *(cell(each[at :: len(LABEL_COUNTS)]) for each in pooled)]
            for at, (failing, passing) in enumerate(LABEL_COUNTS)
        ),
        "The same over all bugs, by the number of labels.",
    )


def main() -> None:
    names = [bug.name for bug in BUGS]
    parser = cli.parser(__doc__)
    parser.add_argument("--bugs", nargs="+", choices=names, default=names)
    parser.add_argument("--seed", type=int, default=0, help="draws other inputs")
    parser.add_argument(
        "--unlabelled",
        action="store_true",
        help="also learn rules in a store that has the other training sets' runs, with no labels",
    )
    args = parser.parse_args()
    results = {}
    for bug in BUGS:
        if bug.name in args.bugs:
            trials = prepare(bug, args.work / "tests4py", args.seed)
            results[bug.name] = scores = evaluate(args.runsayer, trials, args.unlabelled)
            cli.progress(f"{bug.name}: {cell(scores['Rules'])}")
    report(results)


if __name__ == "__main__":
    main()
