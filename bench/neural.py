"""Repeat the experiments of Tsimpourlas et al., and try the network on real bugs.

Example: python bench/neural.py target/release/runsayer target/bench development

The subjects that you name are real bugs. The paper's subjects need clang, GoogleTest, npm and
Debian's sources.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import Any

from support import cli, subject
from support.markdown import print_table
from support.native import Toolchain, default_clang
from support.paper import ethereum, intrusive_ptr, protocols, sed
from support.paper.subject import Mutable, Mutant, Subject

MUTATED = {"ethereum": ethereum, "intrusive_ptr": intrusive_ptr, "sed": sed}
FIGURES = ("precision", "recall", "specificity")
NEURAL = ("--learner", "neural")
REAL_BUG_LABELS = 60
Scores = dict[str, float]


@dataclass
class Bench:
    tool: Path
    work: Path
    names: list[str]
    bugs: list[Path]
    splits: int

    @cached_property
    def programs(self) -> dict[str, Mutable]:
        toolchain, work = Toolchain(default_clang(), self.tool), self.work / "paper"
        chosen = (name for name in MUTATED if name in self.names)
        return {name: MUTATED[name].program(self.tool, toolchain, work) for name in chosen}

    @cached_property
    def machines(self) -> list[Subject]:
        chosen = (name for name in protocols.ROWS if name in self.names)
        return [protocols.subject(self.tool, self.work / "paper", name) for name in chosen]

    @cached_property
    def subjects(self) -> list[Subject]:
        seeded = [
            made for name, own in self.programs.items() for made in MUTATED[name].subjects(own)
        ]
        return seeded + self.machines

    def evaluate(self, stand_in: Subject, *options: object, share: str | None = None) -> Any:
        cli.progress(f"{stand_in.row.title}: {' '.join(map(str, options))}")
        return stand_in.evaluate(
            "--splits", self.splits, "--shares", share or stand_in.row.share, *options
        )


def cell(scores: Scores | Iterable[float]) -> str:
    figures = [scores[name] for name in FIGURES] if isinstance(scores, dict) else scores
    return " / ".join(f"{figure:.2f}" for figure in figures)


def learner(evaluation: Any) -> Scores:
    scores: Scores = evaluation["budgets"][0]["learner"]
    return scores


def print_scores(header: list[str], rows: dict[str, list[Scores]], caption: str) -> None:
    def means(column: Iterable[Scores]) -> list[float]:
        return [
            mean(values)
            for values in zip(
                *([scores[name] for name in FIGURES] for scores in column), strict=True
            )
        ]

    lines = [[title, *map(cell, row)] for title, row in rows.items()]
    last = ["**Mean**", *(cell(means(column)) for column in zip(*rows.values(), strict=True))]
    print_table(
        ["Subject", *header], [*lines, last], f"Precision / recall / specificity. {caption}"
    )


def faults(bench: Bench) -> None:
    def cells(mutant: Mutant) -> list[str]:
        change = "`{operator}` to `{replacement}` in" if mutant["operator"] else "negated"
        forms = ("{failing} of {runs}", "{file}:{line}", change + " `{code}`")
        return [form.format(**mutant) for form in forms]

    rows = [
        [stand_in.row.title, *cells(stand_in.mutant)]
        for stand_in in bench.subjects
        if stand_in.mutant
    ]
    print_table(["Subject", "Failing", "Place", "Fault"], rows, "The seeded faults.")


def table(bench: Bench) -> None:
    rows = {}
    for stand_in in bench.subjects:
        neural, rules = bench.evaluate(stand_in, *NEURAL), bench.evaluate(stand_in, "--clustering")
        novelty, baselines = bench.evaluate(stand_in, "--learner", "novelty"), rules["budgets"][0]
        rows[f"{stand_in.row.title}, {stand_in.row.share}"] = [
            dict(zip(FIGURES, stand_in.row.figures, strict=True)),
            *(learner(neural), learner(rules), baselines["tree"], learner(novelty)),
            *(rules["clustering"]["scores"], baselines["crashed"]),
        ]
    header = ["The paper", "`neural`", "`rules`", "`tree`", "`novelty`", "Clustering", "Crashed"]
    print_scores(header, rows, f"Random labels for the paper's share, in {bench.splits} splits.")


def as_published(bench: Bench) -> None:
    rows = {
        stand_in.row.title: [learner(bench.evaluate(stand_in, *NEURAL, "--paper"))]
        for stand_in in bench.subjects
    }
    print_scores(["`neural --paper`"], rows, f"The paper's share, in {bench.splits} splits.")


def few_labels(bench: Bench) -> None:
    rows = {
        stand_in.row.title: [learner(bench.evaluate(stand_in, "--ask", "asked", share="5%"))]
        for stand_in in bench.subjects
    }
    print_scores(["`rules`"], rows, f"Asked labels for 5% of the runs, in {bench.splits} splits.")


def ablation(bench: Bench) -> None:
    rows = {}
    for stand_in in bench.subjects:
        scores = bench.evaluate(stand_in, *NEURAL, "--ablation")["budgets"][0]
        rows[stand_in.row.title] = [scores["learner"], *scores["without"].values()]
    header = ["Everything", "No names", "No arguments", "No results"]
    print_scores(header, rows, f"The network, in {bench.splits} splits.")


def unseen_faults(bench: Bench) -> None:
    rows = {}
    for name, program in bench.programs.items():
        cli.progress(f"{name}: unseen faults")
        store, _ = program.mutate("default")
        words = ("eval", "--by-mutant", "--splits", bench.splits)
        neural, rules = store.ask(*words, *NEURAL), store.ask(*words)
        baselines = [rules["budgets"][0][name] for name in ("tree", "crashed")]
        rows[name] = [learner(neural), learner(rules), *baselines]
    header = ["`neural`", "`rules`", "`tree`", "Crashed"]
    print_scores(header, rows, f"`mutate`, then `eval --by-mutant`, in {bench.splits} splits.")


def transfer(bench: Bench) -> None:
    rows = {}
    for own, other in zip(bench.machines, bench.machines[1:] + bench.machines[:1], strict=True):
        elsewhere = ("--test-on", other.store.folder)
        scores = [learner(bench.evaluate(own, *elsewhere, *options)) for options in (NEURAL, ())]
        rows[f"{own.row.title} to {other.row.title}"] = scores
    print_scores(
        ["`neural`", "`rules`"], rows, f"Another protocol's runs, in {bench.splits} splits."
    )


def real_bugs(bench: Bench) -> None:
    rows = {}
    for folder in bench.bugs:
        cli.progress(folder.name)
        bug = subject.load(folder, bench.work, bench.tool)
        with TemporaryDirectory() as scratch:
            store = cli.Store(bench.tool, Path(scratch, "store"))
            bug.record(store, list(bug.truth))
            bug.label(store, list(bug.truth))
            options = ("--splits", bench.splits, "--budgets", REAL_BUG_LABELS)
            scores = store.ask("eval", *NEURAL, *options)["budgets"][0]
        judges = ("learner", "tree", "crashed", "input_size")
        rows[bug.name] = [
            scores["learner"]["mcc"],
            *(scores[j]["balanced_accuracy"] for j in judges),
        ]
    rows["**Mean**"] = [mean(column) for column in zip(*rows.values(), strict=True)]
    print_table(
        ["Subject", "`neural`: MCC", "Balanced accuracy", "`tree`", "Crashed", "Input size"],
        [[name, *(f"{figure:z.2f}" for figure in row)] for name, row in rows.items()],
        f"{REAL_BUG_LABELS} random labels, on the unseen half, in {bench.splits} splits.",
    )


PARTS: dict[str, Callable[[Bench], None]] = {
    part.__name__.replace("_", "-"): part
    for part in (
        faults,
        table,
        as_published,
        few_labels,
        ablation,
        unseen_faults,
        transfer,
        real_bugs,
    )
}


def main() -> None:
    parser, names = cli.parser(__doc__), [*MUTATED, *protocols.ROWS]
    cli.add_subjects(parser, name="bugs", nargs="*")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--subjects", nargs="+", choices=names, default=names)
    parser.add_argument("--splits", type=int, default=15)
    args = parser.parse_args()
    bench = Bench(args.runsayer, args.work, args.subjects, args.bugs, args.splits)
    for part in args.parts:
        PARTS[part](bench)


if __name__ == "__main__":
    main()
