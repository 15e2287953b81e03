"""Train the model of relations that is embedded in the binary, from published packages.

Example: python bench/relations_model.py target/release/runsayer target/bench

Every label comes from running the function. Build again afterwards.
"""

from itertools import groupby

from support import cli, peers
from support.markdown import print_table
from support.relations.corpus import Tool, title, write_labels
from support.relations.training import Packages

EMBEDDED = peers.BENCH.parent / "crates/workflow/src/relations/embedded.model"


def main() -> None:
    args = cli.parser(__doc__).parse_args()
    tool, packages = Tool(args.runsayer), Packages.installed(args.work)
    rows = packages.rows(tool, args.work / "relations/training")
    labels = write_labels(args.work / "relations/training.csv", rows)
    paths = [source.path for source in packages.sources]
    trained = tool.ask("train", *paths, *packages.options, "--labels", labels, "--out", EMBEDDED)
    print_table(
        ["Relation", "Holds", "Does not"],
        [list(relation.values()) for relation in trained["relations"]],
        f"{trained['functions']} functions, in {EMBEDDED.stat().st_size // 1000} KB.",
    )


if __name__ == "__main__":
    main()
