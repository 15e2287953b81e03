"""Run a real formatter over a library."""

import subprocess
import sys
from pathlib import Path

from support.edits.project import Project

WIDTH = 60  # narrower than any subject's own, so that lines get wrapped


def installed(name: str) -> Path:
    return Path(sys.executable).with_name(name)


def reformat(project: Project, *command: object, files: list[Path] | None = None) -> int:
    """Return the number of files that changed."""
    before = {path: path.read_bytes() for path in files or project.files()}
    subprocess.run([str(word) for word in (*command, *before)], check=True, stdout=sys.stderr)
    return sum(path.read_bytes() != text for path, text in before.items())
