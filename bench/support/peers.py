"""The environments that programs run in: a bare one, and one for each tool to compare with."""

import platform
import subprocess
import sys
import venv
from pathlib import Path

BENCH = Path(__file__).parent.parent


def bare_python(work: Path) -> Path:
    """Return this same interpreter, in an environment with nothing installed.

    An installation's .pth files can double the time of a plain start, which would flatter any tool
    that starts the interpreter only once.
    """
    folder = work.resolve() / "environments" / f"bare-{platform.python_version()}"
    if not (folder / "bin/python").exists():
        venv.create(folder, clear=True, symlinks=True)
    return folder / "bin/python"


def environment(name: str, work: Path) -> Path:
    """Return this same interpreter, in an environment with requirements/NAME.txt installed."""
    folder, requirements = work / "environments" / name, BENCH / "requirements" / f"{name}.txt"
    subprocess.run(
        [BENCH.parent / "scripts/venv", sys.executable, folder, requirements], check=True
    )
    return folder / "bin/python"


def under_coverage(python: Path, library: Path, scratch: Path) -> list[object]:
    """Return a launcher that measures `library` in branch mode, into one data file for each run."""
    options = ["--branch", "--parallel-mode", "--source", library, "--data-file", scratch / "data"]
    return [python, "-m", "coverage", "run", *options]
