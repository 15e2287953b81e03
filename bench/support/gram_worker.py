"""The random walk kernel in NumPy, and scikit-learn's SVM, beside what the example `gram` printed.

Usage: gram_worker.py SIMILARITY LABELS < JSON
"""

import json
import sys
import time
from typing import Any

import numpy
from sklearn.svm import SVC

LONGEST_WALK = 10
BRANCHES = ("if", "if==", "if!=", "if<", "if<=", "if>", "if>=", "switch")
THESIS_GROUPS = {
    ("+", "*"): 0.75,
    BRANCHES: 0.6,
    ("=", "load", "store", "get", "put"): 0.5,
    ("throw", "return"): 0.3,
}


def likeness(similarity: str, a: str, b: str) -> float:
    if a == b or similarity == "equal":
        return float(a == b)
    return next(
        (similarity for group, similarity in THESIS_GROUPS.items() if a in group and b in group),
        0.1,
    )


def gram(graphs: list[Any], similarity: str, decay: float) -> Any:
    """Compare each graph with all smaller ones at once, padded to its own size."""
    names = sorted({label for graph in graphs for label in graph["labels"]})
    table = numpy.pad([[likeness(similarity, a, b) for b in names] for a in names], (0, 1))
    sizes = numpy.array([len(graph["labels"]) for graph in graphs])
    order = sizes.argsort()
    labels = numpy.full((len(graphs), sizes.max()), len(names))
    edges = numpy.zeros((len(graphs), sizes.max(), sizes.max()))
    for at, graph in enumerate(graphs[index] for index in order):
        labels[at, : len(graph["labels"])] = [names.index(label) for label in graph["labels"]]
        edges[(at, *numpy.transpose(graph["edges"]))] = 1

    kernels = numpy.outer(sizes, sizes).astype(float)
    for at, size in enumerate(sizes[order]):
        alike = table[labels[at, :size, None], labels[: at + 1, None, :size]]
        own, others = edges[at, :size, :size].T, edges[: at + 1, :size, :size]
        walks, total = numpy.ones_like(alike), kernels[order[at], order[: at + 1]]
        for length in range(1, LONGEST_WALK + 1):
            walks = alike * (own @ (alike * walks) @ others)
            total += decay**length * walks.sum(axis=(1, 2))
        kernels[order[at], order[: at + 1]] = kernels[order[: at + 1], order[at]] = total
    return kernels / numpy.sqrt(numpy.outer(kernels.diagonal(), kernels.diagonal()))


def decisions(kernels: Any, word: str, c: float) -> Any:
    known = [at for at, label in enumerate(word) if label != "?"]
    machine = SVC(C=c, kernel="precomputed", tol=1e-6)
    machine.fit(kernels[numpy.ix_(known, known)], [word[at] for at in known])
    return machine.decision_function(kernels[:, known])


def main() -> None:
    similarity, labels = sys.argv[1:]
    ours = json.load(sys.stdin)
    start = time.perf_counter()
    kernels = gram(ours["graphs"], similarity, ours["lambda"])
    seconds = time.perf_counter() - start
    theirs = numpy.array([decisions(kernels, word, ours["c"]) for word in labels.split()])
    result = {
        "seconds": seconds,
        "gram": abs(kernels - ours["gram"]).max(),
        "decisions": abs(theirs - ours["decisions"]).max(),
        "verdicts": int(((theirs > 0) != (numpy.array(ours["decisions"]) > 0)).sum()),
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()
