"""A labelled store, beside the row of the paper's table 1 that it stands for."""

import json
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from support.cli import Store
from support.program import repeatable_env
from support.steps import step

MOST_RUNS = 5000
Mutant = dict[str, Any]


@dataclass(frozen=True)
class Row:
    title: str
    share: str  # of the runs that are labelled
    figures: tuple[float, float, float]  # precision, recall and specificity


@dataclass(frozen=True)
class Subject:
    row: Row
    store: Store
    mutant: Mutant | None = None  # whose runs are meant

    def evaluate(self, *options: object) -> Any:
        chosen = ["--mutant", self.mutant["mutant"]] if self.mutant else []
        return self.store.ask("eval", *chosen, "--most-runs", MOST_RUNS, *options)


@dataclass(frozen=True)
class Mutable:
    """A program that was built with its mutants, in `folder`."""

    tool: Path
    folder: Path
    digest: str
    recording: Sequence[object]

    def mutate(self, name: str, *options: object) -> tuple[Store, list[Mutant]]:
        store, listing = Store(self.tool, self.folder / name), self.folder / f"{name}.json"

        def seed() -> None:
            words = ["mutate", "--json", "--ignore-assertions", *options, *self.recording]
            listing.write_text(store.call(*words, env=repeatable_env(), cwd=self.folder))

        step(listing, (self.digest, options, self.recording), seed)
        return store, json.loads(listing.read_text())["mutants"]

    def like(
        self, row: Row, failing: float, count: int, fits: Callable[[Mutant], bool] = bool
    ) -> Subject:
        """Take the first mutant that ends every run, and fails half to twice the paper's share."""
        store, mutants = self.mutate("every-run", "--every-run", "--count", count)
        runs = max(mutant["runs"] for mutant in mutants)
        for mutant in filter(fits, mutants):
            share = mutant["failing"] / runs
            is_whole = mutant["runs"] == runs and not mutant["timed_out"]
            if is_whole and failing / 2 <= share <= min(2 * failing, (1 + failing) / 2):
                return Subject(row, store, mutant)
        sys.exit(f"none of {count} mutants fails about {failing:.0%} of the runs of {row.title}")


def write_rows(path: Path, rows: Iterable[Mapping[str, object]]) -> None:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
