"""Trace a program that was built with -pg -g. The data is large, so none is kept."""

import subprocess
import sys
import tempfile

from support.meter import Usage, measure
from support.native import NativeProgram

FLAGS = ("-pg", "-g")


def record(program: NativeProgram, argument: object) -> Usage:
    """Return the cost of recording every call with its arguments and result."""
    with tempfile.TemporaryDirectory() as scratch:
        launcher = ["uftrace", "record", "-a", "-d", f"{scratch}/data"]
        return measure(
            program.command(argument, launcher), program.env(), program.executable.parent
        )


def count_calls(program: NativeProgram, argument: object) -> int:
    """Count the calls of the program's own functions."""
    with tempfile.TemporaryDirectory() as scratch:
        launcher = ["uftrace", "record", "--no-libcall", "--no-event"]
        command = program.command(argument, launcher)
        subprocess.run(command, cwd=scratch, stdout=subprocess.DEVNULL, check=True)
        report = ["uftrace", "report", "--no-pager", "--output-fields", "call"]
        rows = subprocess.check_output(report, cwd=scratch, text=True).splitlines()
    cells = (row.split()[0] for row in rows if row.strip())
    if not (calls := sum(int(cell) for cell in cells if cell.isdigit())):
        sys.exit(f"uftrace saw no call in {program.executable}")
    return calls
