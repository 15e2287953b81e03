"""Snoop on a small function, with the options in the input."""

import argparse
import builtins
import contextlib
import sys
import tempfile
from pathlib import Path

import backdate  # noqa: F401
import pysnooper


def names(text: str) -> tuple[str, ...]:
    return tuple(text.split(","))


def conversions(text: str) -> list[tuple[object, ...]]:
    return [tuple(getattr(builtins, name) for name in pair.split("=")) for pair in names(text)]


def stride(start: int, word: str) -> int:
    step = -start if start < 0 else start + 1
    for _ in word:
        start += step
    return start


parser = argparse.ArgumentParser(argument_default=argparse.SUPPRESS)
parser.add_argument("-o", dest="output", nargs="?", const=sys.stdout)
parser.add_argument("-v", dest="variables", type=names)
parser.add_argument("-w", dest="watch", type=names)
parser.add_argument("-d", dest="depth", type=int)
parser.add_argument("-p", dest="prefix")
parser.add_argument("-c", dest="custom_repr", type=conversions)
parser.add_argument("-O", dest="overwrite", action="store_true")
parser.add_argument("-T", dest="thread_info", action="store_true")
options = parser.parse_args(Path(sys.argv[1]).read_text(encoding="utf-8").split())

with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
    pysnooper.snoop(**vars(options))(stride)(3, "word")
