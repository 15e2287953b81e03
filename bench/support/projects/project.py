"""What the benchmark needs to know of a project, whatever its language."""

import shlex
from abc import ABC, abstractmethod
from collections.abc import Hashable
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from support.junit import Outcomes
from support.meter import Usage


@dataclass(frozen=True, kw_only=True)
class Project(ABC):
    """The fields are those of an entry in subjects/projects.toml."""

    name: str
    work: Path
    release: str
    command: str
    needs: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
    recordings: int = 1  # into one store

    BUILD_FOLDERS: ClassVar[tuple[str, ...]] = ()

    @property
    def home(self) -> Path:
        """Holds the project's folder, and beside it all that the benchmark writes."""
        return self.work / "projects" / self.name

    @property
    def folder(self) -> Path:
        return self.home / self.name

    @property
    def version(self) -> str:
        return self.release.rpartition(":")[2]

    def words(self, output: Path) -> list[str]:
        """Return the command, which may write its report in `output`."""
        return shlex.split(self.command)

    def variables(self) -> dict[str, str]:
        return self.env

    @abstractmethod
    def install(self) -> None:
        """Make `folder`, ready for the command."""

    @abstractmethod
    def outcomes(self, output: Path, usage: Usage) -> Outcomes:
        """Read the test framework's own report of the command that has just ended."""

    @abstractmethod
    def keys_of_test(self, test: str) -> list[Hashable]:
        """Return what a run may share with the test, from the most exact to the least."""

    @abstractmethod
    def keys_of_run(self, run: str) -> list[Hashable]:
        """Return the same for a run."""
