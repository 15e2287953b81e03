"""Call runsayer as a user's script would."""

import argparse
import json
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

MOST_LINES = 40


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


def abridged(lines: list[str], listing: Path) -> list[str]:
    """Write all the lines to `listing`, and return as many as fit on a screen."""
    listing.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    if len(lines) <= MOST_LINES:
        return lines
    return [*lines[:MOST_LINES], f"and {len(lines) - MOST_LINES} more, in {listing}"]


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
