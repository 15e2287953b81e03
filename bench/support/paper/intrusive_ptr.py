"""PyTorch's `intrusive_ptr`, with its GoogleTest tests."""

import subprocess
from pathlib import Path

from support import debian
from support.native import Toolchain
from support.paper.subject import Mutable, Row, Subject
from support.steps import step

FLAGS = ("-std=c++14", "-w", "-I.", "-DC10_USING_CUSTOM_GENERATED_MACROS")
# What its error messages need.
HELPERS = (
    "Backtrace",
    "Exception",
    "Logging",
    "StringUtil",
    "Type_demangle",
    "flags_use_no_gflags",
)
MUTANTS = 60


def program(tool: Path, toolchain: Toolchain, work: Path) -> Mutable:
    folder = work / "intrusive_ptr"

    def build() -> None:
        tarball = debian.upstream_tarball("pytorch", work.parent / "debian")
        folder.mkdir(parents=True)
        unpack = ["tar", "xf", str(tarball), "--strip-components=1", "--wildcards", "*/c10/*"]
        subprocess.run(unpack, cwd=folder, check=True)
        helpers = [f"c10/util/{name}.cpp" for name in HELPERS]
        Toolchain(toolchain.clang).cc(folder, *FLAGS, "-c", *helpers)
        test, objects = (
            "c10/test/util/intrusive_ptr_test.cpp",
            [f"{helper}.o" for helper in HELPERS],
        )
        libraries = ["-lgtest_main", "-lgtest", "-pthread"]
        toolchain.build_mutants(folder, "c++", *FLAGS, test, *objects, *libraries, "-o", "tests")

    digest = step(folder, (FLAGS, toolchain.clang), build)
    return Mutable(tool, folder, digest, ["--source", "c10/util/intrusive_ptr.h", "--", "./tests"])


def subjects(mutable: Mutable) -> list[Subject]:
    return [mutable.like(Row("`intrusive_ptr`", "10%", (0.99, 0.98, 0.99)), 0.5, MUTANTS)]
