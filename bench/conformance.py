"""Score the default learner where a release has several bugs at once, on conformance suites.

Example: python bench/conformance.py target/release/runsayer target/bench

The protocol is that of learning.py. It needs npm, for the CommonMark specification.
"""

import tempfile
from pathlib import Path
from statistics import mean

from support import cli, conformance_suites
from support.cli import Store
from support.markdown import print_table
from support.metrics import column_means
from support.subject import Subject

BUDGETS = (10, 20, 40, 80)
SUITES = cli.SUBJECTS / "suites"


def scores(tool: Path, subject: Subject, splits: int) -> list[float]:
    with tempfile.TemporaryDirectory() as scratch:
        store = Store(tool, Path(scratch, "store"))
        subject.record(store, list(subject.truth))
        subject.label(store, list(subject.truth))
        options = ["--budgets", ",".join(map(str, BUDGETS)), "--splits", splits]
        budgets = store.ask("eval", *options)["budgets"]
    return [
        mean(verdict == "fail" for verdict in subject.truth.values()),
        max(budget["learner"]["failing_called_passing"] for budget in budgets),
        budgets[-1]["learner"]["decided"],
        *(budget["learner"]["mcc"] for budget in budgets),
        budgets[-1]["tree"]["mcc"],
    ]


def row(name: str, figures: list[float]) -> list[str]:
    return [name, *(f"{own:.0%}" for own in figures[:3]), *(f"{own:z.2f}" for own in figures[3:])]


def main() -> None:
    parser, names = cli.parser(__doc__), sorted(folder.name for folder in SUITES.iterdir())
    parser.add_argument("--subjects", nargs="+", choices=names, default=names)
    parser.add_argument("--splits", type=int, default=4)
    args = parser.parse_args()
    results = {}
    for name in args.subjects:
        subject = conformance_suites.load(SUITES / name, args.work)
        results[name] = scores(args.runsayer, subject, args.splits)
        cli.progress(" ".join(row(name, results[name])))
    header = ["Subject", "Failing", "Failing, passed: at worst", f"Decided with {BUDGETS[-1]}"]
    print_table(
        [*header, *(f"{budget} labels" for budget in BUDGETS), "Tree"],
        [
            *(row(name, figures) for name, figures in results.items()),
            row("**Mean**", column_means(list(results.values()))),
        ],
        f"MCC on the unseen half, as means of {args.splits} splits. The share of failing runs that "
        "were judged `pass` is the highest of the budgets. The tree has as many random labels as "
        "the last of those.",
    )


if __name__ == "__main__":
    main()
