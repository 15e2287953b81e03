"""Kanewala's 99 graphs: how well their relations are predicted, and the kernel beside its peers."""

import csv
import json
import subprocess
import sys
from pathlib import Path
from statistics import median

from support import peers
from support.markdown import print_table, times
from support.relations.corpus import Tool
from support.relations.scores import baselines, figures, print_aucs

PUBLISHED = {"add": 0.92, "mul": 0.83, "per": 0.95, "inc": 0.89, "exc": 0.90, "inv": 0.76}
ROUNDS = 5
MOST_DIFFERENCE = {"gram": 1e-6, "decisions": 0.01}


def accuracy(tool: Tool, folder: Path) -> None:
    data = (folder / "graphs", "--labels", folder / "labels.csv")
    default = tool.ask("eval", *data)
    rows = {"Kanewala et al.": list(PUBLISHED.values()), "`paths`": figures(default)}
    for kernel in ("walk", "graphlet"):
        for similarity in ("kanewala", "thesis"):
            scores = tool.ask("eval", *data, "--kernel", kernel, "--similarity", similarity)
            rows[f"`{kernel}`, `{similarity}`"] = figures(scores)
    print_aucs(PUBLISHED, rows | baselines(default), "Five times ten folds.")


def beside_peers(tool: Tool, work: Path, folder: Path) -> None:
    with (folder / "labels.csv").open(encoding="utf-8") as file:
        table = list(csv.DictReader(file))
    files = [folder / "graphs" / row["dot"] for row in table]
    # Every fifth function is left for the machines to decide.
    labels = " ".join(
        "".join(row[relation] if at % 5 else "?" for at, row in enumerate(table))
        for relation in PUBLISHED
    )
    example = tool.binary.parent / "examples/gram"
    worker = [peers.environment("scikit-learn", work), peers.BENCH / "support/gram_worker.py"]
    rows, agree = [], True
    for similarity in ("equal", "thesis"):
        ours, theirs = [], []
        for _ in range(ROUNDS):
            printed = subprocess.check_output([example, similarity, labels, *files])
            peer = json.loads(subprocess.check_output([*worker, similarity, labels], input=printed))
            ours.append(json.loads(printed)["seconds"])
            theirs.append(peer["seconds"])
        agree &= all(peer[part] < most for part, most in MOST_DIFFERENCE.items())
        rows.append(
            [
                f"`{similarity}`",
                *(f"{median(seconds) * 1e3:.0f} ms" for seconds in (ours, theirs)),
                times(median(theirs) / median(ours)),
                *(f"{peer[part]:.0e}" for part in MOST_DIFFERENCE),
                f"{peer['verdicts']} of {len(table) * len(PUBLISHED)}",
            ]
        )
    header = ["Similarity", "runsayer", "NumPy", "As fast", "Kernels differ by"]
    header += ["Decisions differ from scikit-learn's by", "Verdicts that differ"]
    print_table(header, rows, f"The Gram matrix of `walk` at λ = 0.5; medians of {ROUNDS}.")
    if not agree:
        sys.exit("the kernel or the SVM differs from its peer")
