"""Find pysubgroup's best subgroups of changed runs, with each setting.

Usage: python subgroup_worker.py < TASK

changes/subgroups.py starts this in pysubgroup's environment. The task has a row for every run, but
labels only for those to learn from. It prints, for each setting, the rules and the runs they cover.
"""

import json
import sys
from collections import Counter
from typing import Any

import numpy as np  # type: ignore[import-not-found, import-untyped, unused-ignore]
import pandas as pd  # type: ignore[import-not-found, import-untyped, unused-ignore]
import pysubgroup as ps  # type: ignore[import-not-found, import-untyped, unused-ignore]

DEPTH = 3  # as many conditions as a rule of `diff` has
BINS = 10
LEAST_SUPPORT = 3


class CachedSelector:
    """One of pysubgroup's selectors, evaluated once on every run. That only saves time."""

    def __init__(self, name: str, holds: Any) -> None:
        self.name, self.holds, self.selectors = name, holds, (self,)

    def covers(self, data: Any) -> Any:
        return self.holds[data.index.values]

    def __lt__(self, other: "CachedSelector") -> bool:
        return self.name < other.name

    def __repr__(self) -> str:
        return self.name


def table(rows: list[dict[str, Any]], training: list[int]) -> Any:
    """Return the fields that enough training rows have. A missing one is false, or no number."""
    counts = Counter(field for at in training for field in rows[at])
    flags = {field for row in rows for field, value in row.items() if value is True}
    return pd.DataFrame(
        {
            field: [row.get(field, False if field in flags else np.nan) for row in rows]
            for field in sorted(counts)
            if counts[field] >= LEAST_SUPPORT
        }
    )


def search_space(data: Any, training: list[int]) -> list[CachedSelector]:
    """Of selectors that agree on all training rows, keep the one with the shortest name."""
    seen = data.iloc[training]
    found = ps.create_nominal_selectors(seen)
    for field in seen.select_dtypes("number"):
        column = seen[[field]]
        found += ps.create_numeric_selectors(column, BINS, intervals_only=False)
        # With few values, pysubgroup tests only for equality; with many, only against its bins.
        values = column[field].value_counts()
        found += [ps.EqualitySelector(field, x) for x in values.index[values >= LEAST_SUPPORT]]
        for cut in values.index if len(values) <= BINS else ():
            found.append(ps.IntervalSelector(field, cut, np.inf))
            found.append(ps.IntervalSelector(field, -np.inf, cut))
    distinct: dict[bytes, CachedSelector] = {}
    for selector in sorted(found, key=lambda each: (len(str(each)), str(each))):
        holds = np.asarray(selector.covers(data), dtype=bool)
        if LEAST_SUPPORT <= holds[training].sum() < len(training):
            distinct.setdefault(holds[training].tobytes(), CachedSelector(str(selector), holds))
    return list(distinct.values())


def best(labels: Any, space: list[CachedSelector], exponent: float, count: int) -> list[Any]:
    changed = labels[labels["changed"]]
    task = ps.SubgroupDiscoveryTask(
        labels,
        ps.BinaryTarget("changed", True),
        [selector for selector in space if selector.covers(changed).any()],
        ps.StandardQF(exponent),
        result_set_size=count,
        depth=DEPTH,
        constraints=[ps.MinSupportConstraint(LEAST_SUPPORT)],
    )
    return [
        rule for quality, rule in ps.BeamSearch().execute(task).to_descriptions() if quality > 0
    ]


def covering(
    first: list[Any], labels: Any, space: list[CachedSelector], exponent: float, count: int
) -> list[Any]:
    """The best subgroups tend to overlap, so seek each further one among the runs still left."""
    rules = list(first)
    while 0 < len(rules) < count:
        labels = labels[~rules[-1].covers(labels)]
        if labels["changed"].sum() < LEAST_SUPPORT or not (
            more := best(labels, space, exponent, 1)
        ):
            break
        rules += more
    return rules


def main() -> None:
    task = json.load(sys.stdin)
    runs, count = list(task["rows"]), task["rules"]
    training = [at for at, run in enumerate(runs) if run in task["labels"]]
    data = table(list(task["rows"].values()), training)
    space = search_space(data, training)
    labels = pd.DataFrame({"changed": [task["labels"][runs[at]] for at in training]}, training)
    answers = {}
    for name, exponent in task["qualities"].items():
        top = best(labels, space, exponent, count)
        in_turn = covering(top[:1], labels, space, exponent, count)
        for choice, rules in (("top", top), ("covering", in_turn)):
            answers[f"{name}, {choice}"] = {
                str(rule): [runs[at] for at in np.flatnonzero(rule.covers(data))] for rule in rules
            }
    json.dump(answers, sys.stdout)


if __name__ == "__main__":
    main()
