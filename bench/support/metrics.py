"""How well verdicts agree with the truth."""

import math
from collections.abc import Iterable, Sequence
from statistics import mean
from typing import NamedTuple

from support.subject import Truth


class Quality(NamedTuple):
    mcc: float  # the Matthews correlation: 0 for a constant answer, 1 for a perfect one
    balanced_accuracy: float
    accuracy: float


def quality(said_fail: dict[str, bool], truth: Truth) -> Quality:
    pairs = [(said, truth[run] == "fail") for run, said in said_fail.items()]
    tp, fp = pairs.count((True, True)), pairs.count((True, False))
    fn, tn = pairs.count((False, True)), pairs.count((False, False))
    spread = math.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))
    return Quality(
        mcc=(tp * tn - fp * fn) / spread if spread else 0.0,
        balanced_accuracy=(tp / (tp + fn) + tn / (tn + fp)) / 2,
        accuracy=(tp + tn) / len(pairs),
    )


def column_means(rows: Iterable[Sequence[float]]) -> list[float]:
    return [mean(column) for column in zip(*rows, strict=True)]
