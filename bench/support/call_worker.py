"""Run a harness, and watch the outermost calls of one function without changing them.

As a harness of its own, it prints what came of each call, as JSON. The variables HARNESS and
FUNCTION say what to run and watch.
"""

import contextlib
import inspect
import io
import json
import os
import sys
import traceback
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from types import FrameType
from typing import Any, TypedDict


class Call(TypedDict):
    parameters: list[str]  # with their stars
    printed: str  # by the harness, from this call's start to the next one's
    raised: bool  # and so ended the harness


def watch(on_call: Callable[[int, dict[str, Any]], object]) -> list[Call]:
    """`on_call` gets each call's position and its arguments by name, as the call starts."""
    module, name = os.environ["FUNCTION"].split(":")
    output = io.StringIO()
    frames: list[FrameType] = []
    starts: list[int] = []
    is_inside = False

    def on_event(frame: FrameType, event: str, _value: object) -> None:
        nonlocal is_inside
        if is_inside:
            is_inside = event != "return" or frame is not frames[-1]
        elif event == "call" and frame.f_code.co_qualname == name and module_of(frame) == module:
            is_inside = True
            frames.append(frame)
            starts.append(output.tell())
            on_call(len(frames) - 1, frame.f_locals)

    harness = Path(os.environ["HARNESS"])
    code, failed = compile(harness.read_bytes(), harness, "exec"), []
    with contextlib.redirect_stdout(output):
        sys.setprofile(on_event)
        try:
            exec(code, {"__name__": "__main__", "__file__": str(harness)})
        except Exception as error:
            failed = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
        finally:
            sys.setprofile(None)
    text = output.getvalue()
    return [
        Call(parameters=parameters(frame), printed=text[start:end], raised=frame in failed)
        for frame, (start, end) in zip(frames, pairwise([*starts, len(text)]), strict=True)
    ]


def module_of(frame: FrameType) -> object:
    return frame.f_globals.get("__name__")


def parameters(frame: FrameType) -> list[str]:
    names = inspect.getargs(frame.f_code)
    variadic = (("*", names.varargs), ("**", names.varkw))
    return [*map(str, names.args), *(stars + name for stars, name in variadic if name)]


if __name__ == "__main__":
    print(json.dumps(watch(lambda _position, _arguments: None)))
