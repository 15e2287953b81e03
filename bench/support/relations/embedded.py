"""How the embedded model fares on a library that it never saw, and how fast it is."""

import time
from collections import Counter

from support import cli, maven
from support.markdown import print_table
from support.relations.training import COMMONS_MATH, Packages

CONFIDENCES = (0.5, 0.8, 0.9, 0.95)


def unseen_libraries(packages: Packages) -> None:
    """For each library, train as `relations_model.py` does, but without it."""
    tool, model = packages.tool, packages.work / "relations/without.model"
    counts: dict[str, Counter[object]] = {}
    for library in dict.fromkeys(source.library for source in packages.sources):
        cli.progress(f"training without {library}")
        tool.ask("train", *packages.lesson(without=library), "--out", model)
        for source in (candidate for candidate in packages.sources if candidate.library == library):
            count = counts.setdefault(
                "JVM" if source.path.suffix == ".jar" else "Python", Counter()
            )
            predictions = tool.ask("predict", source.path, *source.options, "--model", model)
            predicted = {
                (row["function"], row["signature"]): row["relations"] for row in predictions
            }
            for row in packages.rows(source):
                p = predicted.get((row["function"], row["signature"]), {}).get(row["relation"], 0)
                count.update(
                    (least, row["holds"]) for least in (None, *CONFIDENCES) if p > (least or -1)
                )

    def cell(count: Counter[object], least: float | None) -> str:
        violated, expected = count[least, False], count[least, False] + count[least, True]
        return f"{violated} of {expected}" + (f", {violated / expected:.1%}" if expected else "")

    print_table(
        ["Expected, and violated", "Every relation", *(f"p > {least}" for least in CONFIDENCES)],
        [
            [name, *(cell(tally, least) for least in (None, *CONFIDENCES))]
            for name, tally in counts.items()
        ],
        "Each library is judged by a model of all the others.",
    )


def speed(packages: Packages) -> None:
    jar, rows = maven.jar(COMMONS_MATH, packages.work / "jars"), []
    for name, options in {
        "As its parameters say": (),
        "Each as a matrix's": ("--input", "matrix"),
    }.items():
        start = time.perf_counter()
        functions = len(packages.tool.ask("predict", jar, *options))
        rows.append([name, functions, f"{time.perf_counter() - start:.1f} s"])
    print_table(["Methods", "Predicted", "Elapsed"], rows, "`relations predict` on Commons Math.")
