"""A crate from crates.io, under `cargo test`."""

import re
import shutil
import subprocess
from collections.abc import Hashable
from dataclasses import dataclass
from pathlib import Path

from support import cargo_tests, crates
from support.junit import Outcomes
from support.meter import Usage
from support.projects.project import Project

DOCTEST_PLACE = re.compile(r"([\w./-]+\.(?:rs|md))(?:.*\bline |:)(\d+)")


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
        return cargo_tests.outcomes(self.name, usage) | cargo_tests.doctests(usage)

    def keys_of_test(self, test: str) -> list[Hashable]:
        place = DOCTEST_PLACE.search(test)
        return [place.groups() if place else test]

    def keys_of_run(self, run: str) -> list[Hashable]:
        return self.keys_of_test(run)
