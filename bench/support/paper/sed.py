"""GNU sed, on 370 scripts from a small grammar."""

import random
import shutil
from pathlib import Path

from support.c_projects import unpack_sed
from support.native import Toolchain
from support.paper.subject import Mutable, Row, Subject, write_rows
from support.steps import step

SCRIPTS, MUTANTS = 370, 30
PATTERNS = ("e", "^.", "[0-9]", "[a-z]*$", r"\(.\)\(.\)", "o\\+", " ", "^$")
REPLACEMENTS = ("", "X", "&&", r"\n", r"<&>", r"\U&")
COMMANDS = ("p", "d", "=", "l", "G", "h", "H", "g", "x", "n", "N", "P", "z", "y/abc/xyz/")
TEXTS = ("a\\\nafter", "i\\\nbefore", "c\\\nchanged")


def script(rng: random.Random) -> str:
    def address() -> str:
        line, pattern = rng.randint(1, 6), f"/{rng.choice(PATTERNS)}/"
        ranges = (f"{line},{rng.randint(1, 9)}", f"{pattern},+1", f"{line}~2", f"{line}!")
        return rng.choice(("", "", str(line), "$", pattern, rng.choice(ranges)))

    def command() -> str:
        flags = rng.choice(("", "g", "2", "p", "I"))
        substitution = f"s/{rng.choice(PATTERNS)}/{rng.choice(REPLACEMENTS)}/{flags}"
        simple, block = rng.choice(COMMANDS), f"{{{substitution};{rng.choice(COMMANDS)}}}"
        return address() + rng.choice((substitution, simple, simple, block, rng.choice(TEXTS)))

    return "\n".join(command() for _ in range(rng.randint(1, 3)))


def program(tool: Path, toolchain: Toolchain, work: Path) -> Mutable:
    folder, rng = work / "sed", random.Random(0)
    rows = [{"script": script(rng)} for _ in range(SCRIPTS)]

    def build() -> None:
        folder.mkdir(parents=True)
        unpack_sed(folder, work.parent)
        plain = Toolchain(toolchain.clang)
        plain.build(folder, "./configure", "--disable-nls", "CFLAGS=-O0")
        plain.build(folder, "make", "-j2")
        for built in (folder / "sed").glob("*.o"):
            built.unlink()
        toolchain.build_mutants(folder, "make", "CC=cc", "sed/sed")
        shutil.copy(folder / "sed/sed", folder / "mutable-sed")
        write_rows(folder / "scripts.jsonl", rows)

    digest = step(folder, (rows, toolchain.clang), build)
    command = ["./mutable-sed", "-e", "{script}", "text.txt"]
    return Mutable(
        tool, folder, digest, ["--source", "sed", "--inputs", "scripts.jsonl", "--", *command]
    )


def subjects(mutable: Mutable) -> list[Subject]:
    return [mutable.like(Row("sed", "10%", (0.94, 0.94, 0.99)), 18 / 370, MUTANTS)]
