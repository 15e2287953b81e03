"""Import a library once, then print the outcome of its harness on every input, as one JSON object.

Usage: python python_worker.py HARNESS INPUTS IMPORT...
"""

import importlib
import json
import os
import signal
import sys
from pathlib import Path
from types import CodeType

RUN_LIMIT_S = 20


def run_forked(code: CodeType, path: Path) -> tuple[int, str]:
    """Run the compiled harness on one input in a child; return its exit status and stdout."""
    reader, writer = os.pipe()
    if (pid := os.fork()) == 0:
        status = 1
        try:
            os.dup2(writer, 1)
            os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
            signal.alarm(RUN_LIMIT_S)
            sys.argv = [code.co_filename, str(path)]
            exec(code, {"__name__": "__main__", "__file__": code.co_filename})
            status = 0
        except SystemExit as stop:
            status = stop.code if isinstance(stop.code, int) else int(stop.code is not None)
        finally:
            sys.stdout.flush()
            os._exit(status)
    os.close(writer)
    with open(reader, encoding="utf-8", errors="backslashreplace", newline="") as pipe:
        stdout = pipe.read()
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), stdout


def main(harness: str, inputs: str, *imports: str) -> None:
    for name in imports:
        importlib.import_module(name)
    code = compile(Path(harness).read_bytes(), harness, "exec")
    print(json.dumps({p.name: run_forked(code, p) for p in sorted(Path(inputs).iterdir())}))


if __name__ == "__main__":
    main(*sys.argv[1:])
