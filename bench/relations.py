"""Measure how well metamorphic relations are predicted, and what their tests catch.

Example: python bench/relations.py target/release/runsayer target/bench --reference FOLDER

Build with `cargo build --release --bin runsayer --example gram` first. Exits 1 if the kernel or
the SVM differs from its peer.
"""

from collections.abc import Callable

from support import cli
from support.markdown import print_machine
from support.relations import embedded, faults, reference, thesis
from support.relations.corpus import Tool
from support.relations.training import Packages

NEED_REFERENCE = ("reference", "peers")
OTHERS = ("kernels", "libraries", "few-labels", "faults", "embedded", "speed")


def main() -> None:
    parser = cli.parser(__doc__)
    parser.add_argument("--parts", nargs="+", choices=(*NEED_REFERENCE, *OTHERS))
    parser.add_argument("--reference", type=cli.absolute, help="has graphs/ and labels.csv")
    parser.add_argument("--faults", type=int, default=100, help="for each library")
    args = parser.parse_args()
    chosen = args.parts or ((*NEED_REFERENCE, *OTHERS) if args.reference else OTHERS)
    if not args.reference and set(chosen) & set(NEED_REFERENCE):
        parser.error("those parts need --reference")
    tool = Tool(args.runsayer)
    matrices, packages = thesis.Matrices(tool, args.work), Packages(tool, args.work)
    parts: dict[str, Callable[[], None]] = {
        "reference": lambda: reference.accuracy(tool, args.reference),
        "peers": lambda: reference.beside_peers(tool, args.work, args.reference),
        "kernels": lambda: thesis.kernels(matrices),
        "libraries": lambda: thesis.libraries(matrices),
        "few-labels": lambda: thesis.few_labels(matrices),
        "faults": lambda: faults.seeded_faults(matrices, args.faults),
        "embedded": lambda: embedded.unseen_libraries(packages),
        "speed": lambda: embedded.speed(packages),
    }
    for part in chosen:
        parts[part]()
    print_machine()


if __name__ == "__main__":
    main()
