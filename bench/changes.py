"""Measure what runsayer says when a program changes: `diff`, old oracles and `check-fix`.

Example: python bench/changes.py target/release/runsayer target/bench development

Details go to WORK/changes/PART.txt. Exits 1 if `diff` misreports which runs changed, a harmless
edit changes a verdict, the real fix is rejected, a wrong one is accepted, or a part cannot be run.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from support import cli
from support.changes import continuity, diffs, fixes, harmless, nearby, timing
from support.changes.trial import Finding, Part, Settings, Trial
from support.markdown import print_machine, print_table

PARTS = {
    "diff": diffs.PART,
    "continuity": continuity.PART,
    "edits": harmless.PART,
    "fixes": fixes.PART,
    "search": nearby.PART,
    "time": timing.PART,
}
Findings = dict[str, dict[str, Finding]]  # by language, then subject


def print_part(part: Part, findings: Findings, listing: Path) -> None:
    rows, notes = [], []
    for language, by_subject in findings.items():
        for name, finding in by_subject.items():
            rows.append([name, *(column.one(finding.figures) for column in part.columns)])
            notes += [name, *(f"    {note}" for note in finding.notes)]
        figures = [finding.figures for finding in by_subject.values()]
        rows.append([f"**{language}**", *(column.all(figures) for column in part.columns)])
    listing.parent.mkdir(exist_ok=True)
    listing.write_text("".join(f"{note}\n" for note in notes), encoding="utf-8")
    print_table(["Subject", *(column.title for column in part.columns)], rows, part.caption)


def main() -> None:
    parser = cli.parser(__doc__)
    cli.add_subjects(parser)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--repeats", type=int, default=3, help="of each timed command")
    parser.add_argument("--each-edit", action="store_true", help="also make each edit alone")
    args = parser.parse_args()
    settings = Settings(args.runsayer, args.work, args.seed, args.repeats, args.each_edit)

    findings: dict[str, Findings] = {name: {} for name in args.parts}
    problems = []
    for folder in args.subjects:
        with tempfile.TemporaryDirectory() as scratch:
            trial = Trial(settings, folder, Path(scratch))
            for name, found in findings.items():
                try:
                    finding = PARTS[name].measure(trial)
                except (SystemExit, subprocess.SubprocessError) as error:
                    cli.progress(f"{folder.name}, {name}: {error}")
                    problems.append(f"{folder.name}, {name}: not measured: {error}")
                    continue
                cells = (f"{c.title}: {c.one(finding.figures)}" for c in PARTS[name].columns)
                cli.progress(f"{folder.name}, {name}: {'; '.join(cells)}")
                found.setdefault(trial.language, {})[folder.name] = finding
                problems += [f"{folder.name}, {name}: {each}" for each in finding.problems]

    for name, found in findings.items():
        print_part(PARTS[name], found, args.work / "changes" / f"{name}.txt")
    if "time" in findings:
        print_machine()
    if problems:
        sys.exit("\n".join(problems))


if __name__ == "__main__":
    main()
