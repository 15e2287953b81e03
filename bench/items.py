"""Score oracles on single calls beside whole inputs, where an input has several items.

Example: python bench/items.py target/release/runsayer target/bench

The subjects are those with an `each` in their subject.toml. Their inputs are split into two
stratified halves, and each half is recorded whole and with `--each`. An oracle starts with one
failing and one passing run of a half, asks for the rest of its labels, and judges the other half.
A call that both halves make is not scored. WORK/items keeps the stores and the oracles.
"""

import json
import random
import shutil
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from support import cli, releases
from support.call_truth import CalledSubject, key_of
from support.cli import Store
from support.markdown import print_table
from support.metrics import column_means, quality
from support.program import on_all_cores
from support.subject import Subject, Truth, load, split

HELD_BACK_EVERY = 3


@dataclass(frozen=True)
class Half:
    store: Store
    truth: Truth
    crashed: dict[str, bool]


class Trial(NamedTuple):
    said_fail: dict[str, bool]
    labelled: list[str]
    characters: float  # of input and output, in a question


class Scores(NamedTuple):
    whole: float
    calls: float
    gain: float
    whole_by_calls: float
    whole_crashed: float
    calls_crashed: float
    whole_failing: float
    calls_failing: float
    whole_characters: float
    calls_characters: float


class Result(NamedTuple):
    name: str
    scores: Scores
    suggested: int | None  # the function's place among those that `record --each` names


def trial(pool: Half, test: Half, labels: int, seed: int) -> Trial:
    rng = random.Random(seed)
    store = Store(pool.store.tool, Path(f"{pool.store.folder}-start-{seed}"))
    shutil.copytree(pool.store.folder, store.folder)
    labelled, characters = [], []
    for verdict in ("fail", "pass"):
        labelled.append(rng.choice(sorted(run for run in pool.truth if pool.truth[run] == verdict)))
        store.call("label", labelled[-1], verdict)
    while len(labelled) < labels:
        (question,) = store.ask("next")
        labelled.append(question["run"])
        characters.append(len(question["input"]) + len(question["output"]))
        store.call("label", question["run"], pool.truth[question["run"]])
    oracle = store.folder.with_suffix(".toml")
    store.call("learn", "--out", oracle)
    rows = test.store.ask("judge", "--oracle", oracle)
    return Trial({row["run"]: row["p_fail"] >= 0.5 for row in rows}, labelled, mean(characters))


def record(
    subject: Subject, store: Store, inputs: Path, *each: str
) -> tuple[dict[str, bool], list[str]]:
    """Return whether each run crashed, and the functions that were suggested."""
    words = subject.program.on_inputs("record", inputs, "--each", *each)
    document = json.loads(store.call(*words, env=subject.program.env()))
    store.call("next")  # Reads the facts once, for all copies of the store.
    crashed = {row["run"]: row["ended"] != "exit 0" for row in document["runs"]}
    return crashed, [row["function"] for row in document.get("functions", [])]


def mcc(said_fail: dict[str, bool], truth: Truth) -> float:
    return quality({run: said_fail[run] for run in truth}, truth).mcc


def failing_share(truth: Truth) -> float:
    return list(truth.values()).count("fail") / len(truth)


def measure(tool: Path, work: Path, labels: int, starts: int, seed: int, folder: Path) -> Result:
    subject, spec = load(folder, work), releases.spec_of(folder)
    called = CalledSubject(subject, spec["each"], spec["imports"])
    shutil.rmtree(scratch := work / "items" / subject.name, ignore_errors=True)
    scratch.mkdir(parents=True)
    wholes, recorded = [], []
    for side, runs in zip("ab", split(subject.truth, seed), strict=False):
        inputs = subject.copy_inputs(runs, scratch / f"inputs-{side}")
        whole, by_call = (Store(tool, scratch / f"{unit}-{side}") for unit in ("whole", "calls"))
        crashed, suggested = record(subject, whole, inputs)
        wholes.append(Half(whole, {run: subject.truth[run] for run in runs}, crashed))
        recorded.append((by_call, record(subject, by_call, inputs, called.function)[0]))

    verdicts = called.verdicts()
    keys = called.keys(tool, [run for _, crashed in recorded for run in crashed])
    halves = []
    for half, (store, crashed) in zip(wholes, recorded, strict=True):
        # Equal arguments can be right in one input and wrong in another, which then counts.
        failing = {
            key
            for run in half.truth
            for key, verdict in zip(keys[run], verdicts[run], strict=True)
            if verdict == "fail"
        }
        truth = {run: "fail" if key_of(run) in failing else "pass" for run in crashed}
        halves.append(Half(store, truth, crashed))

    folds = [(wholes, halves), (wholes[::-1], halves[::-1])]
    rows = [score(*fold, keys, labels, start) for fold in folds for start in range(starts)]
    place = suggested.index(called.function) + 1 if called.function in suggested else None
    scores = Scores(*column_means(rows))
    cli.progress(f"{subject.name}: {scores.whole:z.2f} whole, {scores.calls:z.2f} by calls")
    return Result(subject.name, scores, place)


def score(
    wholes: list[Half], halves: list[Half], keys: dict[str, list[str]], labels: int, seed: int
) -> Scores:
    """Both lists have the pool first, and then the test half."""
    (whole_pool, whole_test), (pool, test) = wholes, halves
    by_whole, by_call = trial(whole_pool, whole_test, labels, seed), trial(pool, test, labels, seed)
    seen, labelled = set(map(key_of, pool.truth)), set(map(key_of, by_call.labelled))
    unseen = {run: verdict for run, verdict in test.truth.items() if key_of(run) not in seen}

    blamed: dict[str, bool] = defaultdict(bool)
    for run, is_blamed in by_call.said_fail.items():
        blamed[key_of(run)] |= is_blamed
    inputs = {run: said for run, said in whole_test.truth.items() if labelled.isdisjoint(keys[run])}
    has_blamed_call = {run: any(blamed[key] for key in keys[run]) for run in inputs}

    whole, calls = mcc(by_whole.said_fail, whole_test.truth), mcc(by_call.said_fail, unseen)
    return Scores(
        whole=whole,
        calls=calls,
        gain=calls - whole,
        whole_by_calls=mcc(has_blamed_call, inputs),
        whole_crashed=mcc(whole_test.crashed, whole_test.truth),
        calls_crashed=mcc(test.crashed, unseen),
        whole_failing=failing_share(whole_test.truth),
        calls_failing=failing_share(unseen),
        whole_characters=by_whole.characters,
        calls_characters=by_call.characters,
    )


def row(name: str, results: list[Result]) -> list[str]:
    scores = Scores(*column_means(result.scores for result in results))
    places = [result.suggested for result in results]
    named = sum(place is not None for place in places)
    return [
        name,
        f"{scores.whole:z.2f}",
        f"{scores.calls:z.2f}",
        f"{scores.gain:+z.2f}",
        f"{scores.whole_by_calls:z.2f}",
        f"{scores.whole_crashed:z.2f}, {scores.calls_crashed:z.2f}",
        f"{scores.whole_failing:.0%}, {scores.calls_failing:.0%}",
        f"{scores.whole_characters:,.0f}, {scores.calls_characters:,.0f}",
        f"{places.count(1)} first, {named} in all" if places[1:] else str(places[0] or "no"),
    ]


def main() -> None:
    folders = sorted(path.parent for path in cli.SUBJECTS.glob("python/*/subject.toml"))
    folders = [folder for folder in folders if "each" in releases.spec_of(folder)]
    held_back = [folder.name for folder in folders[HELD_BACK_EVERY - 1 :: HELD_BACK_EVERY]]
    studied = [folder.name for folder in folders if folder.name not in held_back]
    groups = {"studied": studied, "held-back": held_back}
    parser = cli.parser(__doc__)
    choices = [*groups, *(folder.name for folder in folders)]
    parser.add_argument("--subjects", nargs="+", choices=choices, default=[*groups], metavar="NAME")
    parser.add_argument("--labels", type=int, default=20)
    parser.add_argument("--starts", type=int, default=3, help="the oracles learned on each half")
    parser.add_argument("--seed", type=int, default=0, help="for the split into halves")
    args = parser.parse_args()
    chosen = {name for word in args.subjects for name in groups.get(word, [word])}
    folders = [folder for folder in folders if folder.name in chosen]
    for folder in folders:
        load(folder, args.work)  # They share an environment, so they are installed one by one.
    job = partial(measure, args.runsayer, args.work, args.labels, args.starts, args.seed)
    results = on_all_cores(job, folders)

    rows = []
    for group, names in groups.items():
        if members := [result for result in results if result.name in names]:
            rows += [row(result.name, [result]) for result in members]
            rows.append(row(f"**Mean, {group}**", members))
    header = ["Subject", "Whole inputs", "Calls", "Gain", "Inputs, by their calls"]
    print_table(
        [*header, "Crashed", "Failing", "Characters", "Suggested"],
        [*rows, row("**Mean**", results)],
        f"MCC on the unseen half with {args.labels} labels, as means of {2 * args.starts} oracles. "
        "Judged by its calls, an input fails if one of them does; one with a labelled call is left "
        'out. Pairs are for whole inputs and for calls. "Crashed" is the baseline that blames just '
        'the runs that raised. "Characters" are those of a question\'s input and output. '
        '"Suggested" is the place of the subject\'s function among those that are suggested.',
    )


if __name__ == "__main__":
    main()
