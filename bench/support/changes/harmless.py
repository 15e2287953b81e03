"""Whether an oracle's verdicts survive edits that leave the program's behaviour as it is."""

import sys
from collections import Counter
from dataclasses import replace

from support import releases
from support.active_learning import Oracle, Verdicts
from support.changes import columns, edited, sources
from support.changes.edited import Edited
from support.changes.trial import Finding, Part, Trial
from support.edits import plan
from support.edits.plan import EDITS, Target
from support.java import JavaProgram


def unedited(trial: Trial) -> tuple[Oracle, Verdicts]:
    """A jar is compiled again from its sources, so that both sides have the same compiler."""
    subject = trial.subject
    if not isinstance(subject.program, JavaProgram):
        return trial.oracle, trial.buggy_verdicts
    compiled = sources.build(trial, sources.original(trial))
    published = releases.install(trial.folder, trial.work, "buggy")
    if compiled.run_all(subject.inputs) != published.run_all(subject.inputs):
        sys.exit("the sources jar does not behave as the published jar does")
    oracle = trial.learn(replace(subject, program=compiled.program))
    return oracle, oracle.judge(compiled.program)


def made(copy: Edited) -> list[str]:
    hit = {target.edit for target in copy.hit}
    return [edit for edit in EDITS if copy.counts.get(edit) or edit in hit]


def described(copy: Edited, targets: list[Target]) -> list[str]:
    notes = [f"{edit}: {count} changes" for edit, count in copy.counts.items()]
    for edit in plan.AIMED:
        done = [str(target) for target in copy.hit if target.edit == edit]
        left = [str(target) for target in targets if target.edit == edit and target not in copy.hit]
        notes.append(f"{edit}: {', '.join(done) or 'none'}")
        if left and edit != "extraction":
            notes[-1] += f"; not {', '.join(left)}"
    return notes


def moves(before: Verdicts, after: Verdicts) -> Counter[str]:
    runs = (run for run in before if before[run].verdict != after[run].verdict)
    return Counter(f"{before[run]} to {after[run]}" for run in runs)


def kept(before: Verdicts, after: Verdicts) -> tuple[int, int]:
    return len(before) - moves(before, after).total(), len(before)


def measure(trial: Trial) -> Finding:
    oracle, before = unedited(trial)
    targets = plan.targets_of(oracle.file)
    together = edited.make(trial, "all", EDITS, targets)
    copies = {"all edits": together}
    if trial.settings.each_edit:
        copies |= {edit: edited.make(trial, edit, [edit], targets) for edit in made(together)}
    after = {name: oracle.judge(copy.program) for name, copy in copies.items()}
    changes = {name: moves(before, verdicts) for name, verdicts in after.items()}
    decided = {run: said for run, said in before.items() if said.verdict != "unsure"}

    figures: dict[str, object] = {
        "kept": kept(before, after["all edits"]),
        "decided": kept(decided, after["all edits"]),
        "not made": ", ".join(edit for edit in EDITS if edit not in made(together)),
    }
    for edit in ("functions", "files"):
        figures[edit] = tuple(sum(t.edit == edit for t in some) for some in (together.hit, targets))
    unedited_counts = Counter(map(str, before.values())).most_common()
    notes = ["Unedited: " + ", ".join(f"{count} {said}" for said, count in unedited_counts)]
    notes += described(together, targets)
    for name, moved in changes.items():
        notes.append(f"With {name}, {moved.total()} verdicts differ")
        notes += [f"{count:5} from {move}" for move, count in moved.most_common()]
    problems = [f"{m.total()} verdicts differ with {name}" for name, m in changes.items() if m]
    return Finding(figures, notes, problems)


PART = Part(
    measure,
    [
        columns.fraction("Verdicts kept", "kept"),
        columns.fraction("Without `unsure`", "decided"),
        columns.fraction("Named functions renamed", "functions"),
        columns.fraction("Named files renamed", "files"),
        columns.text("Edits not made", "not made"),
    ],
    f"Verdicts on the test half that are the same after these edits, all at once: "
    f"{', '.join(EDITS)}. Extraction moves a function to a new file, and exists only for Python. "
    "The functions and files are those that the oracle names, less those that no mechanical edit "
    "renames harmlessly. Every edited copy gives the published release's output on all inputs.",
)
