"""An edited copy of a subject's library that is shown to behave as the unedited one does."""

import json
import subprocess
import sys
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, NamedTuple

from support import cli, peers, releases
from support.changes import sources
from support.changes.trial import Trial
from support.edits.plan import AIMED, Job, Target
from support.program import Program
from support.steps import step

EDITOR = peers.BENCH / "support/edits"


class Edited(NamedTuple):
    program: Program
    counts: dict[str, int]  # of the changes by each edit of the whole library
    hit: list[Target]


def make(trial: Trial, name: str, edits: Collection[str], targets: list[Target]) -> Edited:
    original, folder = sources.original(trial), trial.work / "edited" / name
    whole = [edit for edit in edits if edit not in AIMED]
    targets = [target for target in targets if target.edit in edits]
    report = folder / "report.json"

    def build() -> None:
        cli.progress(f"editing {folder}")
        editor = Editor(trial, original, folder / "source")
        done = editor.attempt(whole, targets)
        if done is None and targets:
            safe = largest(targets, lambda some: editor.attempt([], some) is not None)
            done = editor.attempt(whole, safe)
        if done is None:
            sys.exit(f"the edits in {folder} are not harmless: {editor.trouble}")
        report.write_text(json.dumps(done), encoding="utf-8")

    step(folder, (sources.digest(original), sources.digest(EDITOR), whole, targets), build)
    done = json.loads(report.read_text(encoding="utf-8"))
    program = sources.build(trial, folder / "source", trial.settings.tool).program
    return Edited(program, done["counts"], [Target(*target) for target in done["hit"]])


def largest(targets: list[Target], is_harmless: Callable[[list[Target]], bool]) -> list[Target]:
    """Keep as many targets as can be, trying them in halves."""

    def add(kept: list[Target], more: list[Target]) -> list[Target]:
        if is_harmless([*kept, *more]):
            return [*kept, *more]
        half = len(more) // 2
        return add(add(kept, more[:half]), more[half:]) if half else kept

    return add([], targets)


class Editor:
    def __init__(self, trial: Trial, original: Path, source: Path) -> None:
        self.trial, self.original, self.source = trial, original, source
        self.python = peers.environment("edits", trial.settings.work)
        published = releases.install(trial.folder, trial.work, "buggy")
        self.expected = published.run_all(trial.subject.inputs)
        self.trouble = ""

    def attempt(self, edits: list[str], targets: list[Target]) -> Any:
        """Edit a fresh copy. Return what was done, or None if it does not behave as published."""
        source, inputs = self.source, self.trial.subject.inputs
        sources.copy(self.original, source)
        library, harness = sources.traced(source), releases.harness_of(source)
        job = json.dumps(Job(str(library), str(harness), str(inputs), edits, targets))
        command = [str(self.python), "-m", "support.edits"]
        done = subprocess.check_output(command, input=job, text=True, cwd=peers.BENCH)
        try:
            found = sources.build(self.trial, source).run_all(inputs)
        except (SystemExit, subprocess.SubprocessError) as error:
            self.trouble = str(error)
            return None
        if differing := [run for run in self.expected if found[run] != self.expected[run]]:
            self.trouble = f"{len(differing)} runs behave differently, such as {differing[0]}"
            return None
        return json.loads(done)
