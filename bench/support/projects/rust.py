"""A crate from crates.io, under `cargo test`."""

import re
import shutil
import subprocess
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from pathlib import Path

from support import cargo_tests, crates
from support.junit import Outcomes
from support.meter import Usage
from support.projects.project import Project

DOCTEST = re.compile(r"(.+) \(line (\d+)\)")


def named_as_runs(doctests: Outcomes) -> Outcomes:
    """Number the doctests of an item in place of their lines."""
    places = {test: place for test in doctests if (place := DOCTEST.fullmatch(test))}
    counts, named = Counter[str](), Outcomes()
    for test in sorted(places, key=lambda test: int(places[test][2])):
        item = re.sub(r" -$", " - crate", places[test][1])
        counts[item] += 1
        named[item if counts[item] == 1 else f"{item} ({counts[item]})"] = doctests[test]
    return named


@dataclass(frozen=True, kw_only=True)
class CargoProject(Project):
    command: str = "cargo test --no-fail-fast"

    BUILD_FOLDERS = ("target",)

    def install(self) -> None:
        shutil.copytree(crates.source(f"{self.name}:{self.release}", self.work), self.folder)
        with (self.folder / "Cargo.toml").open("a", encoding="utf-8") as manifest:
            manifest.write("\n[workspace]\n")  # or cargo looks for one in the folders above
        subprocess.run(["cargo", "fetch", "--quiet"], cwd=self.folder, check=True)

    def outcomes(self, output: Path, usage: Usage) -> Outcomes:
        return cargo_tests.outcomes(self.name, usage) | named_as_runs(cargo_tests.doctests(usage))

    def keys_of_test(self, test: str) -> list[Hashable]:
        return [test]

    def keys_of_run(self, run: str) -> list[Hashable]:
        return [run]
