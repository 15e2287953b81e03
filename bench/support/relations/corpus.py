"""Published code, with labels from running it."""

import csv
import json
import subprocess
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from support import cli

Row = dict[str, Any]


@dataclass(frozen=True)
class Source:
    library: str
    path: Path
    options: Sequence[object] = ()


@dataclass(frozen=True)
class Tool:
    binary: Path

    def ask(self, *words: object) -> Any:
        """Return the result of `runsayer relations WORDS --json`."""
        command = [str(word) for word in (self.binary, "relations", *words, "--json")]
        done = subprocess.run(command, capture_output=True, encoding="utf-8")
        if done.returncode not in (0, 1):
            sys.exit(f"relations {words[0]} exited {done.returncode}: {done.stderr[-600:]}")
        return json.loads(done.stdout)

    def check(self, source: Source, *options: object) -> list[Row]:
        cli.progress(f"checking {source.path.name}")
        rows = self.ask("check", source.path, *source.options, *options)
        return [{**row, "library": source.library} for row in rows]


def title(row: Row) -> str:
    return f"{row['function']}{row['signature']}"


def write_labels(path: Path, rows: Iterable[Row]) -> Path:
    """Write rows of `relations check` as a table for `--labels`."""
    functions: dict[str, Row] = {}
    for row in rows:
        function = {"function": title(row), "library": row["library"]}
        functions.setdefault(title(row), function)[row["relation"]] = int(row["holds"])
    columns = dict.fromkeys(column for function in functions.values() for column in function)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(columns))
        writer.writeheader()
        writer.writerows(functions.values())
    return path
