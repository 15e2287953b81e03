"""The time of `check-fix`, and of `diff` with the base cached, over that of recording."""

import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median

from support import meter
from support.changes import columns, fixes, upgrade
from support.changes.trial import Finding, Part, Trial
from support.cli import Store
from support.meter import Usage
from support.program import Program


def timed(store: Store, words: list[object], program: Program, cwd: Path | None) -> Usage:
    usage = meter.measure(store.command(*words), program.env(), cwd)
    if usage.exit not in (0, 1):
        sys.exit(f"{words[0]} exited {usage.exit}: {(usage.stderr or usage.stdout)[-600:]}")
    return usage


def beside_recording(
    trial: Trial, name: str, job: Callable[[], Usage], program: Program, cwd: Path | None = None
) -> dict[str, float]:
    """Take turns with a recording into a new store, after one that fills the rewriting cache."""

    def record() -> Usage:
        words = program.recording("{}", "--inputs", trial.subject.inputs)
        return timed(trial.new_store(), words, program, cwd)

    record()
    pairs = [(record(), job()) for _ in range(trial.settings.repeats)]
    return {
        f"{name} record": median(plain.wall for plain, _ in pairs),
        f"{name} elapsed": median(usage.wall / plain.wall for plain, usage in pairs),
        f"{name} cpu": median(usage.cpu / plain.cpu for plain, usage in pairs),
    }


def measure(trial: Trial) -> Finding:
    fixed, change, cached = trial.fixed.program, upgrade.prepare(trial), trial.new_store()
    change.diff(cached)

    def check_fix() -> Usage:
        words = fixes.checking(fixed, "--force")
        return timed(fixes.copy_of_store(trial), words, fixed, None)

    def diff() -> Usage:
        return timed(cached, change.words("--force"), change.program, change.folder)

    figures = beside_recording(trial, "check-fix", check_fix, fixed)
    figures |= beside_recording(trial, "diff", diff, change.program, change.folder)
    return Finding(figures, [f"{name}: {value:.2f}" for name, value in figures.items()])


PART = Part(
    measure,
    [
        columns.seconds("`record`", "check-fix record"),
        columns.ratio("`check-fix`: elapsed", "check-fix elapsed"),
        columns.ratio("CPU", "check-fix cpu"),
        columns.ratio("`diff`: elapsed", "diff elapsed"),
        columns.ratio("CPU", "diff cpu"),
    ],
    "Times over that of recording the same inputs on the fixed release into a new store, with warm "
    "rewriting caches; medians of alternating runs. Both commands run every input again, with "
    "`--force`, and `diff` has the base's runs in its store.",
)
