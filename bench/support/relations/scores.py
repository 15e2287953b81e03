"""Tables of the results of `relations eval`."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import mean

from support.markdown import print_table
from support.relations.corpus import Row

Figures = Sequence[float | None]


def figures(scores: list[Row], judge: str = "model") -> Figures:
    return [score["auc"] and score["auc"][judge] for score in scores]


def baselines(scores: list[Row]) -> dict[str, Figures]:
    return {"Counts of labels": figures(scores, "labels"), "Size": figures(scores, "size")}


def held_out(scores: list[Row], group: str) -> Figures:
    return [dict(score["groups"]).get(group, {}).get("model") for score in scores]


def print_aucs(relations: Iterable[str], rows: Mapping[str, Figures], caption: str) -> None:
    def cells(row: Figures) -> list[str]:
        known = [figure for figure in row if figure is not None]
        return [
            "" if score is None else f"{score:.2f}"
            for score in (*row, mean(known) if known else None)
        ]

    lines = [[title, *cells(row)] for title, row in rows.items()]
    print_table(["AUC", *relations, "Mean"], lines, caption)
