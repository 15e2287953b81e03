"""Install both releases of each subject, generate its inputs and label them.

Example: python bench/prepare.py target/bench jvm

A run fails when the buggy release's stdout or exit status differs from the fixed one's.
Each step records what it was built from in WORK/NAME/.stamps and is skipped while that holds.
"""

from support import cli
from support.subject import load


def main() -> None:
    parser = cli.parser(__doc__, with_runsayer=False)
    cli.add_subjects(parser)
    args = parser.parse_args()
    for folder in args.subjects:
        subject = load(folder, args.work)
        failing = len(subject.with_verdict("fail"))
        print(f"{subject.name}: {failing} of {len(subject.truth)} runs fail", flush=True)


if __name__ == "__main__":
    main()
