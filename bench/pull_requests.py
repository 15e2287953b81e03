"""Score `diff` with only a project's tests: on real fixes, and on seeded faults that tests miss.

Example: python bench/pull_requests.py target/release/runsayer target/bench

The base is a package's source release, with its tests. For `releases`, the working tree has the
library of the next release, which fixes a bug, and the old tests. For `mutants`, it has one
operator replaced as `mutate` would, in a line that the tests run, and they still pass.

An example is true if the test that `--emit` writes for it passes on the working tree and fails on
the base, under plain pytest. WORK/pull-requests/missed.txt lists the mutants that were not found.
"""

import ast
import json
import random
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import median
from typing import NamedTuple

from support import cli, junit, peers
from support.cli import Store
from support.markdown import print_machine, print_table
from support.meter import measure
from support.program import repeatable_env
from support.steps import step


class Package(NamedTuple):
    old: str
    new: str
    library: str
    tests: str


PACKAGES = {
    "cachetools": Package("7.1.4", "7.1.5", "src/cachetools", "tests"),
    "isodate": Package("0.7.0", "0.7.2", "src/isodate", "tests"),
    "parse": Package("1.20.1", "1.20.2", "parse.py", "tests"),
    "pathspec": Package("0.11.1", "0.11.2", "pathspec", "tests"),
    "semver": Package(
        "3.0.2",
        "3.0.3",
        "src/semver",
        "tests --ignore tests/test_pysemver-cli.py",
    ),
    "sqlparse": Package("0.5.0", "0.5.1", "sqlparse", "tests"),
    "w3lib": Package("2.2.0", "2.2.1", "w3lib", "tests"),
    "xmltodict": Package("0.14.1", "0.14.2", "xmltodict.py", "tests"),
}
REPLACEMENTS: dict[type, list[type]] = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.FloorDiv],
    ast.FloorDiv: [ast.Mult],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.GtE],
    ast.LtE: [ast.Lt, ast.Gt],
    ast.Gt: [ast.GtE, ast.LtE],
    ast.GtE: [ast.Gt, ast.Lt],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
}
LIMIT_S = 30
FAILED = ("failure", "error")


class Score(NamedTuple):
    tests_notice: bool
    examples: int
    true_examples: int
    seconds: float
    allowed: float


@dataclass(frozen=True)
class Checkout:
    folder: Path
    python: Path
    package: Package

    def git(self, *words: str) -> None:
        identity = ["-c", "user.name=bench", "-c", "user.email=bench@localhost"]
        subprocess.run(["git", *identity, *words], cwd=self.folder, check=True, capture_output=True)

    def env(self) -> dict[str, str]:
        path = str(Path(self.package.library).parent)
        return {**repeatable_env(), "PYTHONPATH": path, "PYTHONDONTWRITEBYTECODE": "1"}

    def pytest(self, *words: object) -> list[str]:
        plain = ["-q", "-p", "no:cacheprovider", "-o", "addopts="]
        return [str(word) for word in (self.python, "-m", "pytest", *plain, *words)]

    def outcomes(self, *tests: object) -> junit.Outcomes:
        with tempfile.TemporaryDirectory() as scratch:
            report = Path(scratch, "report.xml")
            command = ["timeout", str(LIMIT_S), *self.pytest(f"--junitxml={report}", *tests)]
            measure(command, self.env(), self.folder)
            return junit.read([report]) if report.exists() else {}

    def score(self, tool: Path) -> Score:
        suite = self.pytest(*self.package.tests.split())
        plain = measure(suite, self.env(), self.folder).wall
        with tempfile.TemporaryDirectory() as scratch:
            emitted, store = Path(scratch, "test_found.py"), Store(tool, Path(scratch, "store"))
            words = ["diff", "--base", "HEAD", "--json", "--emit", emitted, "--", *suite]
            usage = measure(store.command(*words), self.env(), self.folder)
            if usage.exit not in (0, 1):
                raise SystemExit(f"diff exited {usage.exit} in {self.folder}: {usage.stdout}")
            diff, true = json.loads(usage.stdout), 0
            if emitted.exists():
                now = self.outcomes(emitted)
                self.git("stash", "--include-untracked")
                then = self.outcomes(emitted)
                self.git("stash", "pop")
                true = sum(now[test] == "passed" != then.get(test) for test in now)
        examples = len(diff["search"]["examples"])
        return Score(len(diff["changed"]) > examples, examples, true, usage.wall, 4 * plain + 30)


def source_release(python: Path, name: str, version: str, work: Path) -> Path:
    folder = work / "pull-requests" / f"{name}-{version}"

    def unpack() -> None:
        folder.mkdir(parents=True)
        with tempfile.TemporaryDirectory() as scratch:
            pip = [str(python), "-m", "pip", "download", "-q", "--disable-pip-version-check"]
            pin = ["--no-deps", "--no-binary", name, f"{name}=={version}"]
            subprocess.run([*pip, *pin], cwd=scratch, check=True)
            (archive,) = Path(scratch).iterdir()
            subprocess.run(["tar", "xf", archive, "--strip-components=1"], cwd=folder, check=True)

    step(folder, version, unpack)
    return folder


def base_of(python: Path, name: str, work: Path) -> Checkout:
    package, folder = PACKAGES[name], work / "pull-requests" / name
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(source_release(python, name, package.old, work), folder)
    checkout = Checkout(folder, python, package)
    for words in (["init"], ["add", "--all", "--force"], ["commit", "--message", package.old]):
        checkout.git(*words)
    return checkout


def upgrade(checkout: Checkout, name: str, work: Path) -> None:
    package = checkout.package
    new = source_release(checkout.python, name, package.new, work) / package.library
    own = checkout.folder / package.library
    if new.is_dir():
        shutil.rmtree(own)
        shutil.copytree(new, own)
    else:
        shutil.copy(new, own)


def mutants_of(file: Path, lines: set[int]) -> Iterator[tuple[Path, str, str]]:
    """Each is a file, its new text, and the edit in words."""
    text = file.read_bytes().splitlines(keepends=True)
    for node in ast.walk(ast.parse(file.read_bytes())):
        is_operation = isinstance(node, (ast.BinOp, ast.BoolOp, ast.Compare))
        if not is_operation or not isinstance(node, ast.expr):
            continue
        if node.lineno != node.end_lineno or node.lineno not in lines:
            continue
        fields = vars(node)
        operator = fields["ops"][0] if "ops" in fields else fields["op"]
        for other in REPLACEMENTS.get(type(operator), []):
            changed = {"ops": [other(), *fields["ops"][1:]]} if "ops" in fields else {"op": other()}
            own = {name: fields[name] for name in node._fields}
            code = f"({ast.unparse(type(node)(**{**own, **changed}))})".encode()
            line = text[node.lineno - 1]
            line = line[: node.col_offset] + code + line[node.end_col_offset :]
            new = b"".join([*text[: node.lineno - 1], line, *text[node.lineno :]]).decode()
            yield file, new, f"{file.name}:{node.lineno}: {ast.unparse(node)} to {code.decode()}"


def survivors(checkout: Checkout, tool: Path, seed: int) -> Iterator[str]:
    """Leaves each in the working tree while it is yielded."""
    tests = checkout.package.tests.split()
    reached: dict[str, set[int]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        store = Store(tool, Path(scratch, "store"))
        store.call(
            "record", "--", *checkout.pytest(*tests), env=checkout.env(), cwd=checkout.folder
        )
        for row in store.ask("runs"):
            for path, lines in store.ask("show", row["run"])["lines"].items():
                reached.setdefault(path, set()).update(lines)
    files = [path for path in sorted(reached) if path.startswith(checkout.package.library)]
    mutants = [own for path in files for own in mutants_of(checkout.folder / path, reached[path])]
    random.Random(seed).shuffle(mutants)
    failing = [test for test, own in checkout.outcomes(*tests).items() if own in FAILED]
    for file, text, edit in mutants:
        file.write_text(text, encoding="utf-8")
        now = checkout.outcomes(f"--maxfail={len(failing) + 1}", *tests)
        if now and [test for test, own in now.items() if own in FAILED] == failing:
            yield edit
        checkout.git("checkout", ".")


def row(name: str, scores: list[Score]) -> list[object]:
    return [
        name,
        len(scores),
        sum(score.tests_notice for score in scores),
        sum(score.true_examples > 0 for score in scores),
        f"{sum(own.true_examples for own in scores)} of {sum(own.examples for own in scores)}",
        f"{median(score.seconds for score in scores):.0f} s",
        sum(score.seconds <= score.allowed for score in scores),
    ]


def main() -> None:
    parser = cli.parser(__doc__)
    parser.add_argument("--parts", nargs="+", choices=["releases", "mutants"])
    parser.add_argument("--packages", nargs="+", choices=PACKAGES, default=[*PACKAGES])
    parser.add_argument("--mutants", type=int, default=3, help="for each package")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    python = peers.environment("suites", args.work)
    scores: dict[str, list[Score]] = {part: [] for part in args.parts or ["releases", "mutants"]}
    missed = []
    for name in args.packages:
        if "releases" in scores:
            upgrade(checkout := base_of(python, name, args.work), name, args.work)
            scores["releases"].append(checkout.score(args.runsayer))
            cli.progress(f"{name}: {scores['releases'][-1]}")
        if "mutants" in scores:
            checkout = base_of(python, name, args.work)
            for edit in islice(survivors(checkout, args.runsayer, args.seed), args.mutants):
                scores["mutants"].append(score := checkout.score(args.runsayer))
                missed += [] if score.true_examples else [f"{name}: {edit}\n"]
                cli.progress(f"{name}: {edit}: {score}")
    (args.work / "pull-requests" / "missed.txt").write_text("".join(missed), encoding="utf-8")
    print_machine()
    print_table(
        ["Changes", "In all", "The tests notice", "Found", "True examples", "Time", "In time"],
        [row(part, own) for part, own in scores.items() if own],
        'A change is found if it has a true example. The time is the median, and a diff is "in '
        'time" within four plain test runs and 30 s.',
    )


if __name__ == "__main__":
    main()
