"""Score the default learner with 10, 20 and 40 labels that it asked for, through `runsayer eval`.

Example: python bench/learning.py target/release/runsayer target/bench development

The protocol is that of score.py, but each subject is recorded and read once for all of its splits.
"""

import sys
import tempfile
from pathlib import Path
from statistics import mean
from typing import Any

from support import cli, peers, sflkit_oracle
from support.cli import Store
from support.markdown import print_table
from support.metrics import column_means
from support.sflkit_driver import SflkitError
from support.subject import Subject, load

BUDGETS = (10, 20, 40)
AT_TWENTY = BUDGETS.index(20)
BASELINES = ("tree", "crashed", "input_size")
DOUBT = ("decided", "decided_wrong", "failing_called_passing")
POOR_MCC = 0.7
Evaluation = dict[str, Any]


def evaluate(tool: Path, subject: Subject, options: list[object]) -> Evaluation:
    cli.progress(subject.name)
    with tempfile.TemporaryDirectory() as scratch:
        store = Store(tool, Path(scratch, "store"))
        subject.record(store, list(subject.truth))
        subject.label(store, list(subject.truth))
        budgets = ",".join(map(str, BUDGETS))
        evaluation: Evaluation = store.ask("eval", "--budgets", budgets, "--stopping", *options)
        return evaluation


def row(name: str, evaluations: list[Evaluation]) -> list[str]:
    def figure(budget: int, judge: str, key: str) -> float:
        return mean(float(evaluation["budgets"][budget][judge][key]) for evaluation in evaluations)

    mccs = [figure(budget, "learner", "mcc") for budget in range(len(BUDGETS))]
    mccs += [figure(AT_TWENTY, baseline, "mcc") for baseline in BASELINES]
    doubt = [figure(AT_TWENTY, "learner", key) for key in DOUBT]
    stops = [split["stop"] for evaluation in evaluations for split in evaluation["splits"]]
    stopped = [stop for stop in stops if stop]
    poor = sum(stop["mcc"] < POOR_MCC for stop in stopped)
    return [
        name,
        *(f"{mcc:z.2f}" for mcc in mccs),
        *(f"{share:.1%}" for share in doubt),
        f"{len(stopped)} of {len(stops)}",
        str(poor),
        f"{mean(it['budgets'][-1]['unexplained'] for it in evaluations):.0%}",
    ]


def beside_sflkit(
    subjects: list[Subject], results: dict[str, Evaluation], python: Path, limit_s: float
) -> None:
    rows, both = [], []
    for subject in subjects:
        cli.progress(f"{subject.name}: SFLKit")
        result = results[subject.name]
        mccs = [budget["learner"]["mcc"] for budget in result["budgets"]]
        try:
            mccs += sflkit_oracle.mean_mccs(
                python, subject, BUDGETS, len(result["splits"]), limit_s
            )
            both.append(mccs)
            excuse = []
        except SflkitError as error:
            excuse = [str(error), "", ""]
        rows.append([subject.name, *(f"{mcc:z.2f}" for mcc in mccs), *excuse])
    if both:
        means = (f"{mcc:z.2f}" for mcc in column_means(both))
        rows.append([f"**Mean of the {len(both)} with both**", *means])
    print_table(
        [
            "Subject",
            *(f"{tool}: {budget}" for tool in ("runsayer", "SFLKit") for budget in BUDGETS),
        ],
        rows,
        "MCC by the number of labels. SFLKit's feature vectors go to scikit-learn's tree, as in "
        "BASHIRI, which asks no questions: after the first two, its labels are random.",
    )


def main() -> None:
    parser = cli.parser(__doc__)
    cli.add_subjects(parser)
    parser.add_argument("--splits", type=int, default=10)
    parser.add_argument("--wrong-labels", type=int, default=0, help="among the 40")
    parser.add_argument("--shuffle-labels", action="store_true", help="leave nothing to learn")
    parser.add_argument("--least-mcc", type=float, default=-1, help="exit 1 below it, at 20 labels")
    parser.add_argument(
        "--sflkit-limit",
        type=float,
        help="compare with SFLKit, which gets so many seconds a subject; its vectors are kept",
    )
    args = parser.parse_args()
    options = ["--splits", args.splits, "--wrong-labels", args.wrong_labels]
    options += ["--shuffle-labels"] * args.shuffle_labels
    subjects = [load(folder, args.work, args.runsayer) for folder in args.subjects]
    results = {subject.name: evaluate(args.runsayer, subject, options) for subject in subjects}

    header = ["Subject", *(f"{budget} labels" for budget in BUDGETS)]
    header += ["Tree", "Crashed", "Input size", "Decided", "Decided, wrong", "Failing, passed"]
    header += ["Enough", "Of those, poor", "Nothing learned"]
    print_table(
        header,
        [
            *(row(name, [evaluation]) for name, evaluation in results.items()),
            row("**Mean**", [*results.values()]),
        ],
        f"MCC on the unseen half, as means of {args.splits} stratified splits. The three baselines "
        "have 20 random labels, and the shares of verdicts are with 20 labels too. "
        '"Enough" counts the splits in which `status` said so by 40 labels; a poor oracle had an '
        f"MCC under {POOR_MCC} at that point. "
        '"Nothing learned" is the share of splits in which it said so at 40 labels.',
    )
    if args.sflkit_limit is not None:
        beside_sflkit(subjects, results, peers.environment("sflkit", args.work), args.sflkit_limit)
    score = mean(
        evaluation["budgets"][AT_TWENTY]["learner"]["mcc"] for evaluation in results.values()
    )
    if score < args.least_mcc:
        sys.exit(f"the mean MCC with 20 labels is {score:.3f}, under {args.least_mcc}")


if __name__ == "__main__":
    main()
