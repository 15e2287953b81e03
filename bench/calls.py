"""Measure `record --each` on very many calls of a small function, beside a plain run.

Example: python bench/calls.py target/release/runsayer target/bench
"""

import json
import sys
import tempfile
from pathlib import Path
from statistics import median

from support import cli, java, meter
from support.cli import Store
from support.markdown import print_machine, print_table, times
from support.peers import bare_python
from support.program import repeatable_env

WORKLOAD = Path(__file__).resolve().parent / "workloads" / "priced_calls.py"
JAVA_WORKLOAD = WORKLOAD.with_name("PricedCalls.java")
FEW_DISTINCT = 1000


def checked(command: list[str]) -> meter.Usage:
    usage = meter.measure(command, repeatable_env())
    if usage.exit != 0:
        sys.exit(f"{command[0]} exited {usage.exit}: {usage.stderr[-600:]}")
    return usage


def row(
    tool: Path, source: Path, start: list[object], calls: int, distinct: int, repeats: int
) -> list[str]:
    program = [str(word) for word in (*start, calls, distinct)]
    words = ["record", "--json", "--source", source, "--each", "total", "--", *program]
    plain, recorded = [], []
    with tempfile.TemporaryDirectory() as scratch:
        # This one also fills the cache of rewritten code.
        store = Store(tool, Path(scratch, "first"))
        peak = meter.peak_of_tree(store.command(*words), repeatable_env())
        for repeat in range(repeats):
            store = Store(tool, Path(scratch, str(repeat)))
            plain.append(checked(program))
            recorded.append(checked(store.command(*words)))
        size = store.size()
    document = json.loads(recorded[-1].stdout)
    if document["parts"]["total"] != calls:
        sys.exit(f"{document['parts']['total']} calls were counted, of {calls}")
    walls = [median(usage.wall for usage in usages) for usages in (plain, recorded)]
    cpus = [median(usage.cpu for usage in usages) for usages in (plain, recorded)]
    return [
        f"{calls:,}",
        f"{distinct:,}",
        f"{document['recorded']:,}",
        *(f"{wall:.2f} s" for wall in walls),
        times(walls[1] / walls[0]),
        times(cpus[1] / cpus[0]),
        f"{peak / 1e6:,.0f} MB",
        f"{size / 1e6:,.1f} MB",
    ]


def main() -> None:
    parser = cli.parser(__doc__)
    parser.add_argument("--calls", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--jvm", action="store_true", help="the same function in Java")
    args = parser.parse_args()
    start: list[object]
    if args.jvm:
        classes = java.compile_into(args.work / "priced-calls", JAVA_WORKLOAD)
        source, start = JAVA_WORKLOAD, ["java", "-cp", classes, JAVA_WORKLOAD.stem]
    else:
        source, start = WORKLOAD, [bare_python(args.work), WORKLOAD]
    print_machine()
    print_table(
        [
            "Calls",
            "Distinct",
            "Runs",
            "Plain",
            "Recorded",
            "Ratio",
            "In CPU time",
            "Memory",
            "Store",
        ],
        [
            row(args.runsayer, source, start, args.calls, distinct, args.repeats)
            for distinct in (args.calls, min(args.calls, FEW_DISTINCT))
        ],
        f"Elapsed time of the whole command, as medians of {args.repeats}. Memory is the sum of "
        "the peaks of runsayer and of every process that it started.",
    )


if __name__ == "__main__":
    main()
