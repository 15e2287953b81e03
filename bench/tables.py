"""Score `--rows` on table jobs that have a bug in a few of their rows, and time a million rows.

Example: python bench/tables.py target/release/runsayer target/bench development

A subject is a folder of subjects/tables with four files:

  buggy.py, fixed.py  Each is run as `python SCRIPT INPUT.csv OUTPUT.csv`.
  make_rows.py        `make(rng, number)` gives the input rows of one key, as a list of dicts.
  subject.toml        `set`; `key`, the column for --rows; `columns`, any of which a right rule
                      names; `bug`, in words; and `lines`, the faulty ones of buggy.py, unless
                      those are just the lines that fixed.py changes.

A key fails if the two scripts write different rows for it. The learner starts with one failing and
one passing row of a table of 10,000 keys, and asks for 18 more labels. Its oracle then judges
another table, with other keys, which is recorded in a store of its own.
"""

import csv
import difflib
import os
import random
import re
import runpy
import shutil
import subprocess
import tempfile
import tomllib
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

from support import cli, markdown, meter, peers
from support.cli import Store
from support.metrics import quality
from support.steps import step
from support.subject import Truth

SUBJECTS = cli.SUBJECTS / "tables"
KEYS = 10_000
LABELS = 20
MILLION = 1_000_000
UNRANKED = 11
NOTE_PEAK = """
import pathlib, resource, subprocess, sys
subprocess.run(sys.argv[2:], check=True)
pathlib.Path(sys.argv[1]).write_text(str(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss))
"""


class Job:
    def __init__(self, folder: Path, work: Path, python: Path) -> None:
        self.folder, self.work, self.python = folder, work / "tables" / folder.name, python
        self.spec = tomllib.loads((folder / "subject.toml").read_text(encoding="utf-8"))
        self.key: str = self.spec["key"]

    def table(self, name: str, first: int, keys: int, most_rows: int = 100 * MILLION) -> Path:
        """Return a folder that holds the table."""
        folder, generator = self.work / name, self.folder / "make_rows.py"

        def write() -> None:
            make, rng = runpy.run_path(str(generator))["make"], random.Random(first)
            rows: list[dict[str, object]] = []
            for number in range(first, first + keys):
                if len(rows) < most_rows:
                    rows += make(rng, number)
            folder.mkdir(parents=True)
            with (folder / "table.csv").open("w", newline="", encoding="utf-8") as file:
                writer = csv.DictWriter(file, list(rows[0]))
                writer.writeheader()
                writer.writerows(rows)

        step(folder, (generator.read_bytes(), first, keys), write)
        return folder

    def command(self, script: str, *files: object) -> list[str]:
        return [str(word) for word in (self.python, self.folder / script, *files)]

    def recording(self, inputs: Path, is_traced: bool = True) -> list[object]:
        how = ["--source", self.folder / "buggy.py"] if is_traced else ["--black-box"]
        options = ["--rows", self.key, "--inputs", inputs, "--timeout", 0, *how]
        return ["record", *options, "--", *self.command("buggy.py", "{}", "{out}")]

    def truth(self, inputs: Path, runs: list[str]) -> Truth:
        """From the scripts' own files, with no help from runsayer."""
        outputs = []
        for script in ("buggy.py", "fixed.py"):
            out = self.work / "out.csv"
            subprocess.run(self.command(script, inputs / "table.csv", out), check=True)
            outputs.append(rows_by_key(out, self.key))
        keys = {run: value(run.partition("=")[2]) for run in runs}
        if not {*outputs[0], *rows_by_key(inputs / "table.csv", self.key)} == {*keys.values()}:
            raise SystemExit(f"{self.folder.name} does not have one run for each key")
        buggy, fixed = outputs
        return {
            run: "pass" if buggy.get(key) == fixed.get(key) else "fail" for run, key in keys.items()
        }

    def faulty_lines(self) -> list[int]:
        buggy, fixed = (
            (self.folder / script).read_text().splitlines() for script in ("buggy.py", "fixed.py")
        )
        edits = difflib.SequenceMatcher(None, buggy, fixed).get_opcodes()
        changed = [
            at + 1 for how, start, end, _, _ in edits if how != "equal" for at in range(start, end)
        ]
        return list(self.spec.get("lines", changed))


def value(cell: str) -> object:
    """7 and 7.0 are one number."""
    return float(cell) if re.fullmatch(r"-?\d+(\.\d*)?(e[-+]?\d+)?", cell) else cell


def rows_by_key(table: Path, key: str) -> dict[object, list[dict[str, object]]]:
    rows: dict[object, list[dict[str, object]]] = {}
    with table.open(newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            cells = {name: value(cell) for name, cell in row.items() if name}
            rows.setdefault(cells[key], []).append(cells)
    return rows


class Trial(NamedTuple):
    mcc: float
    names_column: bool
    rank: int
    rule: str


class Recorded(NamedTuple):
    store: Store
    truth: Truth


def record(tool: Path, job: Job, inputs: Path, folder: Path, is_traced: bool) -> Recorded:
    store = Store(tool, folder)
    store.call(*job.recording(inputs, is_traced))
    return Recorded(store, job.truth(inputs, [row["run"] for row in store.ask("runs")]))


def trial(job: Job, pool: Recorded, test: Recorded, seed: int) -> Trial:
    rng = random.Random(seed)
    store = Store(pool.store.tool, pool.store.folder.with_name(f"{pool.store.folder.name}-{seed}"))
    shutil.copytree(pool.store.folder, store.folder)
    runs = sorted(pool.truth)
    start = [rng.choice([run for run in runs if pool.truth[run] == of]) for of in ("pass", "fail")]
    for _ in range(LABELS):
        run = start.pop() if start else store.ask("next")[0]["run"]
        store.call("label", run, pool.truth[run])
    oracle = store.folder.with_suffix(".oracle")
    store.call("learn", "--out", oracle)
    verdicts = test.store.ask("judge", "--oracle", oracle)
    explanation = store.ask("explain")
    terms = ([part["says"] for part in rule["when"]] for rule in explanation["rules"])
    rule = ", or ".join(" and ".join(term) for term in terms)
    ranks = (
        at for at, row in enumerate(explanation["suspects"], 1) if row["line"] in job.faulty_lines()
    )
    shutil.rmtree(store.folder)
    return Trial(
        quality({row["run"]: row["p_fail"] >= 0.5 for row in verdicts}, test.truth).mcc,
        any(re.search(rf"\b{re.escape(column)}\b", rule) for column in job.spec["columns"]),
        next(ranks, UNRANKED),
        rule,
    )


def score(tool: Path, job: Job, seeds: int) -> list[object]:
    tables = [job.table("pool", 0, KEYS), job.table("test", KEYS, KEYS)]
    trials = []
    for is_traced in (True, False):
        with tempfile.TemporaryDirectory() as scratch:
            pool, test = (record(tool, job, t, Path(scratch, t.name), is_traced) for t in tables)
            trials.append([trial(job, pool, test, seed) for seed in range(seeds)])
    traced, black_box = trials
    for each in traced:
        cli.progress(f"{job.folder.name}: MCC {each.mcc:.2f}, rank {each.rank}: {each.rule}")
    rank = median(each.rank for each in traced)
    lines = (job.folder / "buggy.py").read_text().splitlines()
    return [
        job.folder.name,
        f"{mean(verdict == 'fail' for verdict in test.truth.values()):.1%}",
        f"{mean(each.mcc for each in traced):.2f}",
        f"{mean(each.mcc for each in black_box):.2f}",
        f"{sum(each.names_column for each in traced)} of {seeds}",
        f"{sum(each.rank <= 3 for each in traced)} of {seeds}",
        f"{rank:g}" if rank < UNRANKED else "none",
        sum(bool(line.strip()) for line in lines),
    ]


def cost(tool: Path, job: Job) -> list[object]:
    inputs = job.table("million", 0, MILLION, MILLION)
    with tempfile.TemporaryDirectory() as scratch:
        store, peak = Store(tool, Path(scratch, "store")), Path(scratch, "peak")
        plainly = job.command("buggy.py", inputs / "table.csv", Path(scratch, "out.csv"))
        plain = min(
            (meter.measure(plainly, os.environ) for _ in range(2)), key=lambda use: use.wall
        )
        words = job.recording(inputs)
        # The same recording, under a parent that notes the job's peak.
        at = words.index("--") + 1
        Store(tool, Path(scratch, "other")).call(
            *words[:at], job.python, "-c", NOTE_PEAK, peak, *words[at:]
        )
        recorded = meter.measure(store.command(*words), os.environ)
        if recorded.exit:
            raise SystemExit(recorded.stderr)
        sizes = (store.size(), recorded.peak, int(peak.read_text()) << 10, plain.peak)
        return [
            job.folder.name,
            f"{len(store.ask('runs')):,}",
            f"{plain.wall:.1f} s",
            markdown.times(recorded.wall / plain.wall),
            markdown.times(recorded.cpu / plain.cpu),
            *(f"{size / 1e6:.0f}" for size in sizes),
        ]


def folders(words: list[str]) -> list[Path]:
    specs = {
        path.parent: tomllib.loads(path.read_text()) for path in SUBJECTS.glob("*/subject.toml")
    }
    found = []
    for word in words:
        of_set = sorted(folder for folder, spec in specs.items() if spec["set"] == word)
        found += of_set or [cli.absolute(word)]
        if not (found[-1] / "make_rows.py").is_file():
            raise SystemExit(f"{word} is no set of table jobs, and no folder with a make_rows.py")
    return found


def main() -> None:
    parser = cli.parser(__doc__)
    parser.add_argument("subjects", nargs="+", help="sets, or folders of subjects/tables")
    parser.add_argument("--seeds", type=int, default=5, help="0 leaves out the scores")
    parser.add_argument("--no-cost", action="store_true", help="leave out the million rows")
    args = parser.parse_args()
    chosen = folders(args.subjects)
    python = peers.environment("tables", args.work)
    jobs = [Job(folder, args.work, python) for folder in chosen]
    markdown.print_machine()
    if args.seeds:
        header = ["Job", "Failing", "MCC", "MCC, black box", "Names the column", "Line in first 3"]
        markdown.print_table(
            [*header, "Median rank", "Lines"],
            [score(args.runsayer, job, args.seeds) for job in jobs],
            f"With {LABELS} labels, on {KEYS:,} other rows. Any constant verdict has an MCC of 0.",
        )
    if not args.no_cost:
        header = ["Job", "Runs", "Plain", "Elapsed", "CPU", "Store", "runsayer", "Job", "Plain job"]
        markdown.print_table(
            header,
            [cost(args.runsayer, job) for job in jobs],
            "Recording a million input rows. In MB: the store on disk, and three peaks in memory.",
        )


if __name__ == "__main__":
    main()
