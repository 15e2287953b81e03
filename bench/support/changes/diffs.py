"""How well the first rules of `diff` explain the change from the buggy to the fixed release."""

import sys
from collections.abc import Iterable
from typing import Any

from support.changes import columns, subgroups
from support.changes.trial import Finding, Part, Trial

RULES = 3
HELD_OUT = 0.5


def first_rules(report: Any) -> list[list[str]]:
    return [[*group["runs"], *group["unchanged"]] for group in report["groups"][:RULES]]


def score(rules: Iterable[list[str]], runs: set[str], changed: set[str]) -> tuple[float, float]:
    """Return the coverage and precision on `runs`, given what each rule covers. None scores 0."""
    covered = runs & {run for rule in rules for run in rule}
    hits = len(covered & changed)
    return (hits / len(runs & changed), hits / len(covered)) if hits else (0.0, 0.0)


def listed(report: Any) -> list[str]:
    lines = [
        f"{len(group['runs']):5} changed {len(group['unchanged']):4} unchanged  {group['rule']}"
        for group in report["groups"]
    ]
    return [*lines, f"{len(report['unexplained']):5} unexplained"]


def mistakes(report: Any, changed: set[str]) -> list[str]:
    found = []
    if wrong := sorted(changed ^ set(report["changed"])):
        found.append(f"{len(wrong)} runs are wrongly called changed or unchanged: {wrong[0]}")
    placed = [*(run for group in report["groups"] for run in group["runs"]), *report["unexplained"]]
    if sorted(placed) != sorted(report["changed"]):
        found.append("the groups and the unexplained runs do not add up to the changed runs")
    return found


def measure(trial: Trial) -> Finding:
    runs, changed = set(trial.subject.truth), set(trial.subject.with_verdict("fail"))
    (change, store), seed = trial.upgrade, trial.settings.seed
    half = change.diff(store, "--seed", seed, "--hold-out", HELD_OUT)
    whole = change.diff(store, "--seed", seed)
    if not changed & (held_out := set(half["held_out"])):
        sys.exit("diff held out no changed run")
    figures: dict[str, object] = {
        "changed": len(changed),
        "misreported": len(changed ^ set(whole["changed"])),
        "groups": len(whole["groups"]),
        "baseline": len(changed & held_out) / len(held_out),
    }
    figures["explained"], _ = score(first_rules(whole), runs, changed)
    figures["coverage"], figures["precision"] = score(first_rules(half), held_out, changed)
    notes = ["From all runs:", *listed(whole), f"Without {len(held_out)} runs:", *listed(half)]
    labels = {run: run in changed for run in runs - held_out}
    for setting, rules in subgroups.discover(trial, labels, RULES).items():
        coverage, precision = score(rules.values(), held_out, changed)
        figures |= {f"{setting}: coverage": coverage, f"{setting}: precision": precision}
        notes += [f"pysubgroup, {setting}:", *(f"      {rule}" for rule in rules)]
    return Finding(figures, notes, [*mistakes(whole, changed), *mistakes(half, changed)])


PART = Part(
    measure,
    [
        columns.count("Changed", "changed"),
        columns.count("Misreported", "misreported"),
        columns.count("Groups", "groups"),
        columns.percent("Explained", "explained"),
        columns.percent("Held out: precision", "precision"),
        columns.percent("coverage", "coverage"),
        columns.percent("Baseline precision", "baseline"),
        *(
            columns.percent(title, f"{setting}: {share}")
            for setting in subgroups.SETTINGS
            for title, share in ((f"{setting}: precision", "precision"), ("coverage", "coverage"))
        ),
    ],
    f"`diff` from the buggy to the fixed release. Explained runs are the changed ones in the first "
    f"{RULES} groups. Precision and coverage are those of the first {RULES} rules of a second "
    "call, on the half of the runs that it learned nothing from; they are 0 if the rules cover "
    "none. The baseline calls every run changed. The columns after it are pysubgroup's, on the "
    "input's fields and the same halves. A language has the sum of counts and the mean of shares.",
)
