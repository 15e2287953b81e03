"""Rahman's experiments, on every method of its matrix classes that can be called."""

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path
from statistics import mean

from support import cli, maven
from support.markdown import print_table
from support.relations.corpus import Row, Source, Tool, title, write_labels
from support.relations.scores import Figures, baselines, figures, held_out, print_aucs
from support.relations.training import COMMONS_MATH, JAMA, LA4J

COMMONS_MATH_CLASSES = ("AbstractReal", "Array2DRowReal", "BlockReal", "OpenMapReal", "Diagonal")
CLASSES = {
    JAMA: ["Jama.Matrix"],
    LA4J: ["la4j.Matrix"],
    COMMONS_MATH: [f"linear.{name}Matrix" for name in COMMONS_MATH_CLASSES],
}
RELATIONS = [f"MR{number}" for number in range(1, 11)]
FOR_SEQUENCES = ("permutative", "additive", "multiplicative", "inclusive", "exclusive", "invertive")
CALL_GRAPHS_IN_THESIS = (0.87, 0.68, 0.75, 0.65, 0.60, 0.81, 0.83, 0.59, 0.55, 0.58)
KERNELS = ("walk", "graphlet", "calls", "paths")
SHARES = "10%,20%,30%,40%,50%"
REPEATS_OF_SHARES = 10
SIGNIFICANT = 0.05


@dataclass
class Matrices:
    tool: Tool
    work: Path

    @cached_property
    def sources(self) -> list[Source]:
        return [
            Source(
                release.split(":")[1],
                maven.jar(release, self.work / "jars"),
                [f"--in={name}" for name in classes],
            )
            for release, classes in CLASSES.items()
        ]

    @cached_property
    def rows(self) -> list[Row]:
        rows = (
            row for source in self.sources for row in self.tool.check(source, "--confidence", 1)
        )
        return [row for row in rows if row["relation"] not in FOR_SEQUENCES]

    @cached_property
    def labels(self) -> Path:
        return write_labels(self.work / "relations/matrices.csv", self.rows)

    def evaluate(self, kernel: str, *options: object) -> list[Row]:
        cli.progress(f"eval {kernel} {' '.join(map(str, options))}")
        data = (*(source.path for source in self.sources), "--labels", self.labels)
        scores: list[Row] = self.tool.ask("eval", *data, "--kernel", kernel, *options)
        return scores


def kernels(matrices: Matrices) -> None:
    scores = {kernel: matrices.evaluate(kernel) for kernel in KERNELS}
    rows: dict[str, Figures] = {f"`{kernel}`": figures(result) for kernel, result in scores.items()}
    rows |= baselines(scores["paths"]) | {"The thesis, call graphs": CALL_GRAPHS_IN_THESIS}
    methods = len({title(row) for row in matrices.rows})
    holding = ", ".join(str(score["positives"]) for score in scores["paths"])
    print_aucs(RELATIONS, rows, f"Five times ten folds, on {methods} methods; {holding} hold.")


def libraries(matrices: Matrices) -> None:
    rows = {}
    for kernel in KERNELS:
        scores = matrices.evaluate(kernel, "--hold-out")
        rows[f"`{kernel}`"] = figures(scores)
    rows |= {
        f"`{kernel}`, {source.library}": held_out(scores, source.library)
        for source in matrices.sources
    }
    print_aucs(RELATIONS, rows | baselines(scores), "Each library is judged by the other two.")


def few_labels(matrices: Matrices) -> None:
    def share(row: Row) -> float:
        return float(row["share"])

    lines = []
    for kernel in KERNELS:
        rows = matrices.evaluate(kernel, "--shares", SHARES, "--repeats", REPEATS_OF_SHARES)
        cells = []
        for _, group in groupby(sorted(rows, key=share), share):
            relations = list(group)
            svm, s3vm = (mean(row[learner] for row in relations) for learner in ("svm", "s3vm"))
            better = sum(row["p"] < SIGNIFICANT for row in relations)
            cells.append(f"{svm:.2f} / {s3vm:.2f} ({better})")
        lines.append([f"`{kernel}`", *cells])
    print_table(
        ["Labelled", *SHARES.split(",")],
        lines,
        f"Mean AUC of SVM / S3VM, in {REPEATS_OF_SHARES} splits. In brackets, the relations for "
        f"which a one-tailed paired t-test finds the S3VM better, at p < {SIGNIFICANT}.",
    )
