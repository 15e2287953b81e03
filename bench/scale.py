"""Measure how time, memory and disk grow with the number of distinct runs.

Example: python bench/scale.py target/release/runsayer target/bench \\
    bench/subjects/python/semver_compare
"""

import shutil
import sys
import tempfile
from pathlib import Path

from support import cli, meter
from support.cli import Store
from support.generator import write_inputs
from support.markdown import print_table
from support.subject import Subject, load

LABELS_OF_A_KIND = 20


def distinct_inputs(subject: Subject, folder: Path, count: int) -> list[Path]:
    """The subject's own inputs, whose verdicts are known, and more from its generator."""
    more = subject.inputs.with_name(f"inputs-distinct-{count}")
    if not more.exists():
        write_inputs(folder, more, 2 * count)
    by_content: dict[bytes, Path] = {}
    for path in [*sorted(subject.inputs.iterdir()), *sorted(more.iterdir())]:
        by_content.setdefault(path.read_bytes(), path)
    if len(by_content) < count:
        sys.exit(f"{subject.name} has only {len(by_content)} distinct inputs")
    return list(by_content.values())[:count]


def row(tool: Path, subject: Subject, paths: list[Path]) -> list[str]:
    def measured(store: Store, *words: object) -> meter.Usage:
        usage = meter.measure(store.command(*words), subject.program.env())
        if usage.exit not in (0, 1):
            sys.exit(f"{words[0]} exited {usage.exit}: {usage.stderr[-600:]}")
        return usage

    with tempfile.TemporaryDirectory() as scratch:
        inputs = Path(scratch, "inputs")
        inputs.mkdir()
        for path in paths:
            is_own = path.parent == subject.inputs
            shutil.copy(path, inputs / (path.name if is_own else f"more-{path.name}"))
        recorded, merged = (Store(tool, Path(scratch, name)) for name in "ab")
        record = measured(recorded, *subject.program.recording("{}", "--inputs", inputs))
        disk = recorded.size()
        merge = measured(merged, "merge", recorded.folder)
        # Each has a store of its own, so that neither finds what the other has cached.
        triage = measured(recorded, "triage", "--json")
        for verdict in ("pass", "fail"):
            runs = [run for run in subject.with_verdict(verdict) if (inputs / run).exists()]
            subject.label(merged, runs[:LABELS_OF_A_KIND])
        learn, judge = measured(merged, "learn"), measured(merged, "judge", "--json")
    return [
        subject.name,
        f"{len(paths):,}",
        f"{record.wall:.1f} s",
        f"{disk / 1e6:,.0f} MB",
        f"{merge.wall:.1f} s",
        *(f"{usage.wall:.1f} s, {usage.peak / 1e6:,.0f} MB" for usage in (triage, learn)),
        f"{len(paths) / judge.wall:,.0f}",
    ]


def main() -> None:
    parser = cli.parser(__doc__)
    cli.add_subjects(parser, "Python subjects")
    parser.add_argument("--sizes", type=int, nargs="+", default=[1_000, 10_000, 100_000])
    args = parser.parse_args()
    rows = []
    for folder in args.subjects:
        subject = load(folder, args.work)
        paths = distinct_inputs(subject, folder, max(args.sizes))
        for size in args.sizes:
            rows.append(row(args.runsayer, subject, paths[:size]))
            cli.progress(" | ".join(rows[-1]))
    header = ["Subject", "Runs", "`record`", "Disk", "`merge`", "`triage`", "`learn`"]
    print_table([*header, "Verdicts a second"], rows, "Elapsed time, and peak memory.")


if __name__ == "__main__":
    main()
