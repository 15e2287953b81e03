"""Measure `record --each` on very many calls of a small C function, beside a plain recording.

Example: python bench/native_calls.py target/release/runsayer target/bench
"""

import tempfile
from pathlib import Path
from statistics import median

from calls import checked

from support import cli, meter
from support.cli import Store
from support.markdown import print_machine, print_table
from support.program import repeatable_env

WORKLOAD = Path(__file__).resolve().parent / "workloads" / "priced_calls.c"
MODES: dict[str, list[str]] = {
    "One run": [],
    "Each call, with two numbers": ["--each", "total"],
    "Each call, with a pointer to a struct": ["--each", "of_order"],
}


def row(tool: Path, mode: str, program: list[str], repeats: int) -> list[str]:
    words = ["record", "--source", str(WORKLOAD), *MODES[mode], "--", *program]
    with tempfile.TemporaryDirectory() as scratch:
        first, *stores = (Store(tool, Path(scratch, str(number))) for number in range(repeats + 1))
        peak = meter.peak_of_tree(first.command(*words), repeatable_env())
        cpu = median(checked(store.command(*words)).cpu for store in stores)
        return [mode, f"{cpu:.2f} s", f"{peak / 1e6:,.0f} MB", f"{first.size() / 1e6:,.1f} MB"]


def main() -> None:
    parser = cli.parser(__doc__)
    parser.add_argument("--calls", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=5)
    args = parser.parse_args()
    print_machine()
    with tempfile.TemporaryDirectory() as scratch:
        program = [str(Path(scratch, "program")), str(args.calls)]
        checked([str(args.runsayer), "cc", "-O2", str(WORKLOAD), "-o", program[0]])
        idle = median(checked(program).cpu for _ in range(args.repeats))
        rows = [row(args.runsayer, mode, program, args.repeats) for mode in MODES]
    print_table(
        ["Recorded as", "CPU time", "Memory", "Store"],
        [["Not recorded, with probes", f"{idle:.2f} s", "", ""], *rows],
        f"{args.calls:,} distinct calls at -O2. CPU time is that of all processes, as a median of "
        f"{args.repeats}, and memory is the sum of their peaks.",
    )


if __name__ == "__main__":
    main()
