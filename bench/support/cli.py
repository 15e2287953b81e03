"""Call runsayer as a user's script would."""

import argparse
import json
import subprocess
import sys
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

MOST_LINES = 40
SUBJECTS = Path(__file__).resolve().parent.parent / "subjects"


@dataclass(frozen=True)
class Store:
    """A runsayer binary together with the store that it works on."""

    tool: Path
    folder: Path

    def command(self, *words: object) -> list[str]:
        return [str(word) for word in (self.tool, "--store", self.folder, *words)]

    def call(
        self, *words: object, env: Mapping[str, str] | None = None, cwd: Path | None = None
    ) -> str:
        """Return the command's stdout. A finding (exit 1) is a result; an error ends the script."""
        command = self.command(*words)
        done = subprocess.run(command, capture_output=True, encoding="utf-8", env=env, cwd=cwd)
        if done.returncode not in (0, 1):
            message = (done.stderr or done.stdout).strip()[-600:]
            sys.exit(f"{words[0]} exited {done.returncode}: {message}")
        return done.stdout

    def ask(self, *words: object) -> Any:
        return json.loads(self.call(*words, "--json"))

    def size(self) -> int:
        return sum(path.stat().st_size for path in self.folder.rglob("*") if path.is_file())


def absolute(text: str) -> Path:
    return Path(text).resolve()


def parser(description: str | None, with_runsayer: bool = True) -> argparse.ArgumentParser:
    """Return a parser of the two arguments that every benchmark starts with."""
    formatter = argparse.RawDescriptionHelpFormatter
    result = argparse.ArgumentParser(description=description, formatter_class=formatter)
    if with_runsayer:
        result.add_argument("runsayer", type=absolute, help="the binary, built with --release")
    result.add_argument("work", type=absolute, help="a folder for downloads and inputs; reused")
    return result


def subject_sets() -> dict[str, list[Path]]:
    """The folders of the subjects that have a generator, by the `set` in their `subject.toml`."""
    sets: dict[str, list[Path]] = {}
    for generator in sorted(SUBJECTS.glob("*/*/generate.py")):
        spec = tomllib.loads(generator.with_name("subject.toml").read_text(encoding="utf-8"))
        sets.setdefault(spec["set"], []).append(generator.parent)
    return dict(sorted(sets.items()))


def add_subjects(
    parser: argparse.ArgumentParser,
    kind: str = "subjects",
    name: str = "subjects",
    nargs: str = "+",
) -> None:
    """Add an argument that takes folders and names of sets, and gives a list of folders."""
    sets = subject_sets()
    wanted = f"folders of {kind} with a generate.py, or sets of them: {', '.join(sets)}"

    class Select(argparse.Action):
        def __call__(self, _parser: Any, args: Any, words: Any, _option: Any = None) -> None:
            folders = [folder for word in words for folder in sets.get(word, [absolute(word)])]
            for folder in folders:
                if not (folder / "generate.py").is_file():
                    parser.error(f"cannot measure {folder}; name {wanted}")
            setattr(args, name, folders)

    parser.add_argument(name, nargs=nargs, action=Select, help=wanted)


def abridged(lines: list[str], listing: Path) -> list[str]:
    """Write all the lines to `listing`, and return as many as fit on a screen."""
    listing.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    if len(lines) <= MOST_LINES:
        return lines
    return [*lines[:MOST_LINES], f"and {len(lines) - MOST_LINES} more, in {listing}"]


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
