"""Time the page in Chromium, as a report and as a review session, on 10,000 runs.

Example: python bench/page.py target/release/runsayer target/bench \\
    bench/subjects/python/semver_compare

It needs what `eval "$(scripts/test --env)"` installs and sets.
"""

import json
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

from support import active_learning, cli, review_session
from support.cli import Store
from support.markdown import print_table
from support.subject import Subject, enlarged, load

RUNS = 10_000
ANSWERS = 40
TIMING = Path(__file__).resolve().parent / "support/page_timing.mjs"


def spread(seconds: list[float]) -> str:
    return f"{1000 * median(seconds):.0f} ms, at most {1000 * max(seconds):.0f}"


def row(tool: Path, subject: Subject) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        store = Store(tool, Path(scratch, ".runsayer"))
        subject.record(store, sorted(subject.truth)[:RUNS])
        store.call("triage")
        in_terminal, labelled = (
            Store(tool, shutil.copytree(store.folder, Path(scratch, name))) for name in "ab"
        )
        active_learning.answer(subject, labelled, [])
        labelled.call("learn")
        start = time.perf_counter()
        written = labelled.ask("report", "--out", Path(scratch, "report.html"))
        writing = time.perf_counter() - start
        Path(scratch, "truth.json").write_text(json.dumps(subject.truth))
        env = {**os.environ, "RUNSAYER": str(tool)}
        seconds = json.loads(subprocess.check_output(["node", TIMING], cwd=scratch, env=env))
        pauses = review_session.pauses(in_terminal, subject.truth, ANSWERS)
    return [
        subject.name,
        f"{writing:.0f} s",
        f"{written['bytes'] / 1e6:.1f} MB, {written['detailed']:,} runs in full",
        *(f"{seconds[page][0]:.2f} s" for page in ("report", "review")),
        *map(spread, (seconds["browsing"], seconds["answers"], pauses)),
    ]


def main() -> None:
    parser = cli.parser(__doc__)
    cli.add_subjects(parser, "Python subjects")
    args = parser.parse_args()
    subjects = (enlarged(load(folder, args.work), folder, RUNS) for folder in args.subjects)
    header = ["Subject", "`report`", "Its file", "Opening it", "Opening a review"]
    print_table(
        [*header, "A key in the report", "An answer", "An answer in the terminal"],
        [row(args.runsayer, subject) for subject in subjects],
        f"On {RUNS:,} runs. A key is timed until the next frame: the median, and the worst.",
    )


if __name__ == "__main__":
    main()
