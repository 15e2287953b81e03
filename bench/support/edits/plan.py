"""Which edits to make, and which functions and files to aim them at."""

import re
import tomllib
from pathlib import Path
from typing import NamedTuple

# In the order that they are made in.
EDITS = ("comments", "reordering", "extraction", "locals", "functions", "files", "formatting")
AIMED = ("extraction", "functions", "files")


class Target(NamedTuple):
    edit: str
    path: str  # below the traced folder
    function: str = ""

    def __str__(self) -> str:
        return self.function or self.path


class Job(NamedTuple):
    library: str
    harness: str
    inputs: str
    edits: list[str]  # those that apply to the whole library
    targets: list[Target]


def own_name(function: str) -> str:
    """Drop the qualifiers. A lambda counts as the function that it is written in."""
    parts = re.split(r"\.|::", re.sub(r"(\.|::)<(lambda|closure)>", "", function))
    return parts[-1]


def targets_of(oracle: Path) -> list[Target]:
    """Aim at every function and file that a rule names, and at the suspicious lines' files."""
    content = tomllib.loads(oracle.read_text(encoding="utf-8"))
    sites = [site for fact in content.get("facts", {}).values() for site in fact.get("sites", [])]
    functions = {(site["path"], own_name(site["function"])) for site in sites}
    suspects = content["model"]["rules"].get("suspect", [])
    files = {place["path"] for place in (*sites, *suspects)}
    return [
        *(Target("extraction", path, name) for path, name in sorted(functions)),
        *(Target("functions", path, name) for path, name in sorted(functions)),
        *(Target("files", path) for path in sorted(files)),
    ]
