"""Print results as Markdown."""

import os
import platform
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

NOT_RUN = "not run"


def times(ratio: float) -> str:
    digits = 2 if ratio < 10 else 1 if ratio < 100 else 0
    return f"{ratio:,.{digits}f}×"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], caption: str) -> None:
    def line(cells: Iterable[object]) -> str:
        return "| " + " | ".join(str(cell).replace("|", "\\|") for cell in cells) + " |"

    rule = "|---|" + "---:|" * (len(header) - 1)
    print(line(header), rule, *map(line, rows), "", caption, "", sep="\n", flush=True)


def print_machine(runtime: str = f"CPython {platform.python_version()}") -> None:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    processor = model[1] if model else platform.machine()
    cores = len(os.sched_getaffinity(0))
    print(f"Measured on {cores} cores of {processor}, with {runtime}.\n")
