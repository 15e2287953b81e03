"""Measure what recording costs, beside plain runs, coverage.py in branch mode and SFLKit.

Example: python bench/speed.py target/release/runsayer target/bench development

Times are the user and system time of all processes. "Cold" is a first recording, with an empty
cache of rewritten modules; "warm" records into a new store with that cache filled.
"""

from support import cli, peers, speed_subjects, speed_workloads
from support.markdown import print_machine
from support.speed_setup import Setup
from support.subject import load

ROWS = ("cpu", "subjects", "calls")
PEERS = ("coverage", "sflkit")


def main() -> None:
    parser = cli.parser(__doc__)
    cli.add_subjects(parser, nargs="*")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=ROWS)
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS, help="may be empty")
    parser.add_argument("--repeats", type=int, default=3, help="of each CPU-bound workload")
    parser.add_argument(
        "--sflkit-limit",
        type=float,
        default=20,
        help="seconds for a subject; a long run gets twice that",
    )
    args = parser.parse_args()
    if "subjects" in args.rows and not args.subjects:
        parser.error("name some subjects, or leave their row out with --rows cpu calls")

    pythons = {peer: peers.environment(peer, args.work) for peer in args.peers}
    setup = Setup(
        tool=args.runsayer,
        python=peers.bare_python(args.work),
        coverage=pythons.get("coverage"),
        sflkit=pythons.get("sflkit"),
        sflkit_limit_s=args.sflkit_limit,
        repeats=args.repeats,
    )
    print_machine()
    if "cpu" in args.rows:
        speed_workloads.print_cpu_bound(setup)
    if "subjects" in args.rows:
        speed_subjects.print_subjects(setup, [load(folder, args.work) for folder in args.subjects])
    if "calls" in args.rows:
        speed_workloads.print_many_calls(setup)


if __name__ == "__main__":
    main()
