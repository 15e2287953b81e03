"""What the parts share for one subject, and what each hands back."""

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from support import active_learning, releases
from support.active_learning import Oracle, Verdicts
from support.changes import upgrade
from support.changes.columns import Column, Figures
from support.changes.upgrade import Upgrade
from support.cli import Store
from support.releases import Release
from support.subject import Subject, load, split

LANGUAGES = {".py": "Python", ".java": "JVM", ".c": "Native", ".rs": "Native"}


class Settings(NamedTuple):
    tool: Path
    work: Path
    seed: int
    repeats: int
    each_edit: bool


class Labelled(NamedTuple):
    store: Store
    runs: list[str]


@dataclass
class Trial:
    """Each product is made when a part first needs it."""

    settings: Settings
    folder: Path
    scratch: Path

    @property
    def work(self) -> Path:
        return self.settings.work / self.folder.name

    @property
    def language(self) -> str:
        return LANGUAGES[releases.harness_of(self.folder).suffix]

    @cached_property
    def subject(self) -> Subject:
        return load(self.folder, self.settings.work, self.settings.tool)

    @cached_property
    def fixed(self) -> Release:
        """Unlike the subject's own, it can be recorded in every language."""
        return releases.install(self.folder, self.work, "fixed", self.settings.tool)

    @cached_property
    def oracle(self) -> Oracle:
        return self.learn(self.subject)

    @cached_property
    def buggy_verdicts(self) -> Verdicts:
        return self.oracle.judge(self.subject.program)

    @cached_property
    def labelled(self) -> Labelled:
        """A store of all the buggy release's runs, with the labels that `next` asked for."""
        subject, store = self.subject, self.new_store()
        subject.record(store, list(subject.truth))
        _, _, start = split(subject.truth, self.settings.seed)
        return Labelled(store, active_learning.answer(subject, store, start))

    @cached_property
    def upgrade(self) -> tuple[Upgrade, Store]:
        """The fix as a change, and the store for every `diff` of it."""
        buggy, fixed, inputs = self.subject.program, self.fixed.program, self.subject.inputs
        return upgrade.prepare(buggy, fixed, inputs, self.new_path("project")), self.new_store()

    def learn(self, subject: Subject) -> Oracle:
        return active_learning.learn(
            self.settings.tool, subject, self.settings.seed, self.new_path("oracle")
        )

    def new_path(self, name: str) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch), name)

    def new_store(self) -> Store:
        return Store(self.settings.tool, self.new_path("store"))


class Finding(NamedTuple):
    figures: Figures
    notes: Sequence[str] = ()  # for the listing
    problems: Sequence[str] = ()  # broken promises, which fail the script


class Part(NamedTuple):
    measure: Callable[[Trial], Finding]
    columns: Sequence[Column]
    caption: str
