"""How often the search of `check-fix` objects to the real fix, which is always a false alarm."""

import json
import shlex
from dataclasses import replace
from pathlib import Path
from typing import Any

from support import active_learning
from support.changes import columns, fixes, upgrade
from support.changes.fixes import MORE_LABELS, Outcome
from support.changes.trial import Finding, Part, Trial
from support.program import PythonProgram
from support.subject import split

OBJECTIONS = ("too-narrow", "too-wide", "unlike-nearby")
KINDS = ("oracle", "reference")


def objections(report: Any) -> list[str]:
    return [json.dumps(found) for found in report["findings"] if found["reason"] in OBJECTIONS]


def measure(trial: Trial) -> Finding:
    """Apply the fix where the bug was recorded, so that runsayer can rebuild the old program."""
    subject, store, folder = trial.subject, trial.new_store(), trial.new_path("project")
    buggy, fixed = subject.program, trial.fixed.program
    figures: dict[str, object] = dict.fromkeys(KINDS, fixes.NOT_WRONG)
    figures |= {f"{kind}: alarms": (0, 0) for kind in KINDS}
    if not isinstance(buggy, PythonProgram) or not isinstance(fixed, PythonProgram):
        return Finding(figures)
    folder.mkdir()
    upgrade.commit_then_change(folder, upgrade.copy_package, buggy, buggy)
    # The old program runs in a copy of the folder, so PYTHONPATH must be relative.
    program = replace(buggy, script=Path(buggy.script.name), library=Path("library"))
    store.call(*program.recording("{}", "--inputs", subject.inputs), env=program.env(), cwd=folder)
    active_learning.answer(subject, store, split(subject.truth, trial.settings.seed)[2])
    upgrade.copy_package(fixed, folder)

    def check(*options: object) -> Any:
        return json.loads(
            store.call("check-fix", "--json", *options, env=program.env(), cwd=folder)
        )

    for labels in range(MORE_LABELS + 1):
        report = check()
        runs = report["runs"]
        if report["verdict"] != "unsure" or report["searched"] or not runs or labels == MORE_LABELS:
            break
        store.call("label", runs[0], subject.truth[runs[0]])
    reference = shlex.join(["env", f"PYTHONPATH={fixed.library}", *fixed.command("{}")])
    notes, problems = [], []
    for kind, said in zip(KINDS, (report, check("--reference", reference)), strict=True):
        figures[kind] = Outcome(said["verdict"], labels)
        figures[f"{kind}: alarms"] = (int(bool(objections(said))), int(said["searched"]))
        notes += [
            f"{kind}: {line}" for line in (said["search_obstacle"], *objections(said)) if line
        ]
        if said["verdict"] == "rejected":
            problems.append(f"the real fix was rejected by the {kind}")
    return Finding(figures, notes, problems)


PART = Part(
    measure,
    [
        fixes.verdicts("Real fix", "oracle"),
        columns.fraction("False alarms", "oracle: alarms"),
        fixes.verdicts("With a reference", "reference"),
        columns.fraction("False alarms", "reference: alarms"),
    ],
    "`check-fix` with its default search, on Python subjects. It searches only when it would "
    "otherwise accept, so false alarms count among the checks that searched. Labels are given "
    "as for the other fixes, until it has searched. The reference is the fixed release.",
)
