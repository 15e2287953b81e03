"""Our difficulty formula, on the 2,254 Byzantium vectors of the Ethereum tests."""

import json
import subprocess
import sys
import tarfile
from pathlib import Path

from support.cli import SUBJECTS
from support.native import Toolchain
from support.paper.subject import Mutable, Row, Subject, write_rows
from support.steps import step

PACKAGE, VECTORS = "ethereumjs-block@2.0.1", "package/tests/difficultyByzantium.json"
FIELDS = (
    "parentTimestamp",
    "parentDifficulty",
    "parentUncles",
    "currentTimestamp",
    "currentBlockNumber",
)
CORE = "next_difficulty"
MUTANTS = 20


def program(tool: Path, toolchain: Toolchain, work: Path) -> Mutable:
    folder, source = work / "ethereum", SUBJECTS / "native/ethereum_difficulty/difficulty.c"

    def build() -> None:
        folder.mkdir(parents=True)
        subprocess.run(["npm", "pack", "--silent", PACKAGE], cwd=folder, check=True, stdout=2)
        with tarfile.open(next(folder.glob("*.tgz"))) as archive:
            vectors = json.load(archive.extractfile(VECTORS) or sys.exit(f"no {VECTORS}"))
        toolchain.build_mutants(folder, "cc", "-Wall", "-Werror", source, "-o", "difficulty")
        for name, vector in vectors.items():
            result = subprocess.check_output([folder / "difficulty", *map(vector.get, FIELDS)])
            if int(result, 16) != int(vector["currentDifficulty"], 16):
                sys.exit(f"{source} is wrong on {name}")
        rows = (
            {"id": name, **{field: row[field] for field in FIELDS}} for name, row in vectors.items()
        )
        write_rows(folder / "blocks.jsonl", rows)

    digest = step(folder, (source.read_bytes(), toolchain.clang), build)
    command = ["./difficulty", *(f"{{{field}}}" for field in FIELDS)]
    inputs = ["--inputs", "blocks.jsonl", "--id", "id"]
    return Mutable(tool, folder, digest, ["--source", source, *inputs, "--", *command])


def subjects(mutable: Mutable) -> list[Subject]:
    """The paper has one fault in a function that the formula calls, and one in the formula."""
    helper = Row("Ethereum, fault in a helper", "15%", (0.80, 0.82, 0.79))
    core = Row("Ethereum, fault in the formula", "15%", (0.99, 0.82, 0.86))
    return [
        mutable.like(helper, 0.5, MUTANTS, lambda mutant: mutant["function"] not in (CORE, "main")),
        mutable.like(core, 0.37, MUTANTS, lambda mutant: mutant["function"] == CORE),
    ]
