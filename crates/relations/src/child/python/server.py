"""Answers the requests on stdin, one JSON document per line."""

import fcntl
import importlib
import json
import math
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from control_flow import graphs_of
from functions import Function
from parameters import has_numpy
from plain import Unreadable
from subject import Subject, functions_of, one_line
from wrappers import wrapper

FIRST_SPARE_DESCRIPTOR = 241
encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode


def serve(path: str) -> None:
    requests, answers = open(set_aside(0), "rb"), open(set_aside(1), "wb")  # noqa: SIM115
    with silence():
        answer_requests(Path(path), requests, answers)
    os._exit(0)  # Without waiting for the user's threads and exit handlers.


def set_aside(stream: int) -> int:
    """A copy out of reach of a function that is given a small integer and passes it to `open`."""
    return fcntl.fcntl(stream, fcntl.F_DUPFD_CLOEXEC, FIRST_SPARE_DESCRIPTOR)


@contextmanager
def silence() -> Iterator[None]:
    """Cuts the user's code off from the standard streams. A fault of ours still reaches stderr."""
    errors, nowhere = set_aside(2), os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nowhere, stream)
    warnings.simplefilter("ignore")
    try:
        yield
    finally:
        os.dup2(errors, 2)


@contextmanager
def deep_recursion() -> Iterator[None]:
    """A long chain of `elif` or `+` is a deep tree."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(limit + 10_000)
    yield
    sys.setrecursionlimit(limit)


def answer_requests(path: Path, requests: BinaryIO, answers: BinaryIO) -> None:
    def send(answer: str) -> None:
        answers.write(answer.encode(errors="replace") + b"\n")
        answers.flush()

    try:
        subject = Subject(path)
    except BaseException as error:
        return send(encode({"error": one_line(error)}))
    with deep_recursion():
        functions = functions_of(subject)
    if has_numpy():  # The first call with an array must not spend its time limit on this.
        with suppress(Exception):
            importlib.import_module("numpy")
    send(encode({"root": str(subject.root), "functions": [each.described() for each in functions]}))
    for line in requests:
        kind, *details = json.loads(line.decode())
        if kind == "call":
            send(outcome(functions[details[0]], details[1], details[2]))
        elif kind == "wrapper":
            send(encode(wrapper(subject, functions[details[0]], details[1], details[2])))
        else:
            with deep_recursion():
                send(encode(graphs_of(functions)))


def outcome(function: Function, choices: list[int], values: list[Any]) -> str:
    try:
        value, is_untouched = function.call(choices, values)
    except Unreadable as reason:
        return encode({"unreadable": str(reason)})
    except BaseException as error:
        return encode({"raised": one_line(error)})
    return f'{{"value":{as_json(value)},"untouched":{encode(is_untouched)}}}'


def as_json(value: Any) -> str:
    try:
        return encode(value)
    except ValueError:  # JSON has no words for NaN and the infinities.
        if isinstance(value, list):
            return f"[{','.join(map(as_json, value))}]"
        return "null" if math.isnan(value) else "1e999" if value > 0 else "-1e999"
