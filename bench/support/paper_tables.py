"""Almaghairbe and Roper's tables: what the small clusters of inputs and outputs hold."""

from collections import Counter
from statistics import mean
from typing import NamedTuple

from support.cli import Store
from support.markdown import print_table
from support.subject import Truth

LINKAGES = ("single", "average", "complete")
PERCENTAGES = (1, 5, 10, 15, 20, 25)
SIZES = (1, 2, 3, 4, 6)


class Placed(NamedTuple):
    """A run in its cluster."""

    fails: bool
    size: int
    small: bool


Clusterings = dict[tuple[str, int], Counter[Placed]]


def collect(store: Store, truth: Truth) -> Clusterings:
    def placed(linkage: str, percentage: int) -> Counter[Placed]:
        rows = store.ask("triage", "--linkage", linkage, "--clusters", f"{percentage}%")
        return Counter(
            Placed(truth[row["run"]] == "fail", row["size"], row["small"]) for row in rows
        )

    return {
        (linkage, share): placed(linkage, share) for linkage in LINKAGES for share in PERCENTAGES
    }


def small_clusters(stores: list[Clusterings], linkage: str, percentage: int) -> str:
    figures = []
    for runs in (list(store[linkage, percentage].elements()) for store in stores):
        caught = sum(run.fails and run.small for run in runs)
        flagged, failing = sum(run.small for run in runs), sum(run.fails for run in runs)
        figures.append((caught / max(flagged, 1), caught / failing, flagged / len(runs)))
    return " / ".join(f"{mean(column):.0%}" for column in zip(*figures, strict=True))


def up_to(stores: list[Clusterings], size: int) -> list[str]:
    inside = [
        [run for run in store["average", 15].elements() if run.size <= size] for store in stores
    ]
    found = mean(any(run.fails for run in runs) for runs in inside)
    failing = sum(run.fails for runs in inside for run in runs)
    total = sum(map(len, inside))
    return [f"{total / len(stores):.0f}", f"{failing / max(total, 1):.0%}", f"{found:.0%}"]


def print_all(natural: list[Clusterings], thinned: list[Clusterings]) -> None:
    rates = {"own": natural, "2%": thinned}
    print_table(
        ["Failure rate, linkage", *(f"{share}% clusters" for share in PERCENTAGES)],
        [
            [
                f"{rate}, {linkage}",
                *(small_clusters(stores, linkage, percentage) for percentage in PERCENTAGES),
            ]
            for rate, stores in rates.items()
            for linkage in LINKAGES
        ],
        "The clusters of average size or less: their precision, their recall, and their share of "
        "all runs, which is the recall of a random pick. Means over the subjects.",
    )
    columns = ("runs", "failing", "faults")
    print_table(
        ["Clusters of up to", *(f"{rate} rate: {column}" for rate in rates for column in columns)],
        [[size, *up_to(natural, size), *up_to(thinned, size)] for size in SIZES],
        "With average linkage and 15% clusters: a subject's runs in clusters of up to this size, "
        "the share of those that fail, and the share of the subjects whose fault shows in one of "
        "them.",
    )
