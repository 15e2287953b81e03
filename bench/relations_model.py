"""Train the model of relations that is embedded in the binary, from published packages.

Example: python bench/relations_model.py target/release/runsayer target/bench

Every label comes from running the function. Build again afterwards.
"""

from support import cli, peers
from support.markdown import print_table
from support.relations.corpus import Tool
from support.relations.training import Packages

EMBEDDED = peers.BENCH.parent / "crates/relations/embedded.model"


def main() -> None:
    args = cli.parser(__doc__).parse_args()
    tool = Tool(args.runsayer)
    trained = tool.ask("train", *Packages(tool, args.work).lesson(), "--out", EMBEDDED)
    print_table(
        ["Relation", "Holds", "Does not"],
        [[row["relation"], row["positives"], row["negatives"]] for row in trained["relations"]],
        f"{trained['functions']} functions, in {EMBEDDED.stat().st_size // 1000} KB.",
    )


if __name__ == "__main__":
    main()
