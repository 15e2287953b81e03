"""Measure what `refine` gains from two labelled inputs, or how many rare failures it finds.

Example: python bench/refine.py target/release/runsayer target/bench development

The fixed release gives the labels. With --rare, the store has 5,000 inputs, of which five fail and
one of those is labelled. Otherwise it has one failing and one passing input, and the oracle judges
the subject's other inputs before and after.
"""

import json
import random
import shlex
import shutil
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

from support import cli
from support.cli import Store
from support.markdown import print_table
from support.metrics import column_means, quality
from support.subject import Subject, enlarged, load, split

LABELS = 30
INPUTS, FAILURES = 5000, 5


class Gain(NamedTuple):
    before: float  # balanced accuracy
    after: float
    wrong: float  # share of the verdicts after that are decided and wrong
    valid: float  # share of the inputs that were tried
    shrunk: float  # size of the small failing input, as a share of the given one's
    seconds: float


def refine(subject: Subject, store: Store, *options: object) -> tuple[dict[str, Any], float]:
    fixed = subject.fixed
    reference = shlex.join(["env", f"PYTHONPATH={fixed.library}", *fixed.command("{}")])
    words = ["refine", "--reference", reference, "--budget", LABELS, "--json", *options]
    start = time.perf_counter()
    result = json.loads(store.call(*words, env=subject.program.env()))
    return result, time.perf_counter() - start


def gain(subject: Subject, unseen: Store, seed: int, options: list[str]) -> Gain:
    start = split(subject.truth, seed)[2]
    with tempfile.TemporaryDirectory() as scratch:
        store = Store(unseen.tool, Path(scratch, "store"))
        oracles = [Path(scratch, name) for name in ("before", "after")]
        subject.record(store, start)
        subject.label(store, start)
        store.call("learn", "--out", oracles[0])
        result, seconds = refine(subject, store, "--out", oracles[1], *options)
        # An edit may happen to give one of the subject's own inputs.
        made = [store.folder / row["run"] for row in result["labelled"]]
        known = {path.read_bytes() for path in [*made, *(subject.inputs / run for run in start)]}
        new = {run for run in subject.truth if (subject.inputs / run).read_bytes() not in known}
        judged = [
            [row for row in unseen.ask("judge", "--oracle", oracle) if row["run"] in new]
            for oracle in oracles
        ]
    before, after = (
        quality({row["run"]: row["p_fail"] >= 0.5 for row in rows}, subject.truth)
        for rows in judged
    )
    wrong = sum(row["verdict"] not in ("unsure", subject.truth[row["run"]]) for row in judged[1])
    given = (subject.inputs / start[0]).read_text(encoding="utf-8")
    small = (result["smallest_failing"] or {"input": given})["input"]
    return Gain(
        before.balanced_accuracy,
        after.balanced_accuracy,
        wrong / len(new),
        1 - result["invalid"] / result["tried"],
        len(small) / len(given),
        seconds,
    )


def print_gains(tool: Path, subjects: list[Subject], seeds: range, options: list[str]) -> None:
    def cells(gain: Gain) -> list[str]:
        points = f"{100 * (gain.after - gain.before):+.1f}"
        shares = (f"{share:.0%}" for share in (gain.wrong, gain.valid, gain.shrunk))
        return [f"{gain.before:.2f}", f"{gain.after:.2f}", points, *shares, f"{gain.seconds:.0f} s"]

    gains = {}
    for subject in subjects:
        unseen = Store(tool, subject.inputs.with_name("unseen"))
        recording = subject.program.recording("{}", "--inputs", subject.inputs)
        unseen.call(*recording, env=subject.program.env())
        trials = [gain(subject, unseen, seed, options) for seed in seeds]
        gains[subject.name] = Gain(*column_means(trials))
        cli.progress(" ".join([subject.name, *cells(gains[subject.name])]))
    gains["Mean"] = Gain(*column_means(gains.values()))
    print_table(
        ["Subject", "Before", "After", "Gain", "Wrong", "Valid", "Shrunk to", "Time"],
        [[name, *cells(gain)] for name, gain in gains.items()],
        f"Balanced accuracy before and after {LABELS} labels, over {len(seeds)} starting pairs.",
    )


def rare_row(tool: Path, subject: Subject, seed: int, options: list[str]) -> list[object]:
    known, *others = random.Random(seed).sample(subject.with_verdict("fail"), FAILURES)
    runs = [known, *others, *subject.with_verdict("pass")[: INPUTS - FAILURES]]
    with tempfile.TemporaryDirectory() as scratch:
        store = Store(tool, Path(scratch, "store"))
        subject.record(store, runs)
        subject.label(store, [known])
        plain = Store(tool, shutil.copytree(store.folder, Path(scratch, "plain")))
        result, seconds = refine(subject, store, *options)
        asked = [row["run"] for row in result["labelled"]]
        last = max((asked.index(run) + 1 for run in others if run in asked), default=0)
        found_plainly = 0
        for _ in range(LABELS):
            run = plain.ask("next")[0]["run"]
            plain.call("label", run, subject.truth[run])
            found_plainly += run in others
    row = [subject.name, len(result["found"]), last or "", f"{seconds:.0f} s", found_plainly]
    cli.progress(" ".join(map(str, row)))
    return row


def main() -> None:
    parser = cli.parser(__doc__)
    cli.add_subjects(parser, "Python subjects")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--rare", action="store_true")
    parser.add_argument("--options", type=shlex.split, default=[], help="more for `refine`")
    args = parser.parse_args()
    subjects = {folder: load(folder, args.work) for folder in args.subjects}
    seeds = range(args.first_seed, args.first_seed + args.seeds)
    if not args.rare:
        print_gains(args.runsayer, list(subjects.values()), seeds, args.options)
        return
    large = (enlarged(subject, folder, INPUTS) for folder, subject in subjects.items())
    print_table(
        ["Subject", "Found", "By label", "Time", "Found by `next`"],
        [
            rare_row(args.runsayer, subject, seed, args.options)
            for subject in large
            for seed in seeds
        ],
        f"Of the {FAILURES - 1} unknown failures among {INPUTS:,} inputs, those that were labelled "
        f"within {LABELS} labels.",
    )


if __name__ == "__main__":
    main()
