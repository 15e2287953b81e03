"""Carry one oracle through consecutive releases of a package from PyPI.

Example: python bench/history.py target/release/runsayer target/bench \\
    bench/subjects/python/more_itertools_split

The oracle is learned on the first release, from 30 labels on the pool half, and never again. It
judges the test half at every release. A run truly fails where it differs from the subject's fixed
release. The releases are the subject's `history`, or those of --releases.
"""

import sys
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

from support import active_learning, cli, releases
from support.active_learning import LABELS, Verdicts
from support.markdown import print_table
from support.subject import Subject, Truth, compare, load


def at_each_release(folder: Path, work: Path, versions: list[str]) -> dict[str, Subject]:
    subject, spec = load(folder, work), releases.spec_of(folder)
    expected = releases.install(folder, work / folder.name, "fixed").run_all(subject.inputs)
    subjects = {}
    for version in versions:
        into = work / folder.name / f"release-{version}"
        release = releases.install_package(folder / "harness.py", into, version, spec)
        truth = compare(release.run_all(subject.inputs), expected)
        subjects[version] = replace(subject, program=release.program, truth=truth)
    return subjects


def cells(verdicts: Verdicts, truth: Truth) -> list[object]:
    counts = Counter((said.verdict, truth[run]) for run, said in verdicts.items())
    doubts = Counter(said.doubt for said in verdicts.values() if said.verdict == "unsure")
    return [
        sum(truth[run] == "fail" for run in verdicts),
        counts["fail", "fail"] + counts["fail", "pass"],
        counts["fail", "pass"],
        counts["pass", "fail"],
        f"{active_learning.share(verdicts.values(), 'unsure'):.1%}",
        ", ".join(f"{doubt} {count}" for doubt, count in doubts.most_common()),
    ]


def carry(tool: Path, subjects: dict[str, Subject], seed: int) -> None:
    version, first = next(iter(subjects.items()))
    if len(set(first.truth.values())) < 2:
        sys.exit(f"{first.name} needs failing and passing runs at {version}: start at another")
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        oracle = active_learning.learn(tool, first, seed, Path(scratch, "oracle"))
        for later, subject in subjects.items():
            cli.progress(f"{subject.name} {later}")
            verdicts = oracle.judge(subject.program)
            rows.append([later, *cells(verdicts, subject.truth)])
    print_table(
        ["Release", "Failing", "Judged failing", "False alarms", "Missed", "Unsure", "Doubts"],
        rows,
        f"{first.name}: an oracle from {LABELS} labels at {version}, on {len(verdicts)} "
        "inputs that it never saw. A run is missed if it fails and is judged passing.",
    )


def main() -> None:
    parser = cli.parser(__doc__)
    cli.add_subjects(parser, "Python subjects")
    parser.add_argument("--releases", nargs="+", metavar="VERSION", help="the oldest first")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    for folder in args.subjects:
        versions = args.releases or releases.spec_of(folder).get("history")
        if not versions or not (folder / "harness.py").exists():
            sys.exit(f"{folder.name} must be in Python, with a `history` or with --releases")
        carry(args.runsayer, at_each_release(folder, args.work, versions), args.seed)


if __name__ == "__main__":
    main()
