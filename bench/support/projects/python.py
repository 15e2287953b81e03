"""A package from PyPI, installed in place as its developers have it, under pytest or unittest."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Hashable
from dataclasses import dataclass
from pathlib import Path

from support import junit, peers, unittest_report
from support.junit import Outcomes
from support.meter import Usage
from support.projects.project import Project

NEWEST = "2025-09-01"  # nothing published later is installed, which pins every dependency


@dataclass(frozen=True, kw_only=True)
class PythonProject(Project):
    command: str = "pytest"

    @property
    def environment(self) -> Path:
        return self.home / "environment"

    @property
    def uses_pytest(self) -> bool:
        return self.command.startswith("pytest")

    def install(self) -> None:
        tools = peers.environment("projects", self.work).parent
        with tempfile.TemporaryDirectory() as scratch:
            only_source = ["--no-deps", "--no-binary", ":all:", "--no-build-isolation"]
            pin = f"{self.name}=={self.release}"
            subprocess.run(
                [tools / "pip", "download", "-q", *only_source, pin], cwd=scratch, check=True
            )
            (archive,) = Path(scratch).iterdir()
            self.folder.mkdir()
            subprocess.run(
                ["tar", "xf", archive, "--strip-components=1"], cwd=self.folder, check=True
            )
        uv = [str(tools / "uv"), "--quiet", "--no-config"]
        subprocess.run(
            [*uv, "venv", "--clear", "--python", sys.executable, self.environment], check=True
        )
        into = ["--python", str(self.environment), "--exclude-newer", NEWEST]
        subprocess.run(
            [*uv, "pip", "install", *into, "--editable", self.folder, *self.needs], check=True
        )

    def words(self, output: Path) -> list[str]:
        report = [f"--junitxml={output / 'report.xml'}"] if self.uses_pytest else []
        return [*super().words(output), *report]

    def variables(self) -> dict[str, str]:
        path = f"{self.environment / 'bin'}:{os.environ['PATH']}"
        return {**self.env, "PATH": path, "VIRTUAL_ENV": str(self.environment)}

    def outcomes(self, output: Path, usage: Usage) -> Outcomes:
        if self.uses_pytest:
            return junit.read(output.glob("report.xml"))
        return unittest_report.outcomes(usage.stderr)

    def keys_of_test(self, test: str) -> list[Hashable]:
        name = test.removeprefix(".")  # a file that cannot be collected has no class
        return [name, ("masked", junit.without_case(name))]

    def keys_of_run(self, run: str) -> list[Hashable]:
        """A parameter that looks like a secret is masked in the run's name."""
        name = junit.pytest_name(run) if self.uses_pytest else run
        return [name, ("masked", junit.without_case(name))] if "[secret" in name else [name]
