"""What the program sees of traced code: the plain code that it stands for.

The exception is a reader that holds an offset into the running code, as a traceback or a coverage
tool does. Only the real bytecode fits that.
"""

from __future__ import annotations

import sys

from _runsayer import linking, native
from _runsayer.linking import Code

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Any

real = object.__getattribute__
# These are asked about an offset that came from a frame, unless `dis` is asking.
POSITION_TABLES = frozenset({"co_lines", "co_positions", "co_branches"})
# What `replace` can change without touching the bytecode.
DESCRIPTIONS = frozenset({"co_name", "co_qualname", "co_filename", "co_firstlineno", "co_flags"})
MOST_FRAMES_TO_AN_OFFSET = 10
MONITORING_TOOLS = range(6)


def attribute(code: CodeType, name: str) -> object:
    """None leaves the attribute as it really is."""
    reader = sys._getframe(1)
    if name in POSITION_TABLES and reader.f_globals.get("__name__") != "dis":
        return None
    if has_offset(reader, code):
        return None
    if name == "replace":
        return lambda **changes: replaced(code, changes)
    return constants(code) if name == "co_consts" else getattr(native.plain_code(code), name)


def has_offset(reader: FrameType, code: CodeType) -> bool:
    """Whether the reader's callers take one from a traceback, or from a frame that runs `code`."""
    frame: FrameType | None = reader
    callee, reads_frames = reader, False
    for _ in range(MOST_FRAMES_TO_AN_OFFSET):
        if frame is None:
            break
        names = real(frame.f_code, "co_names")
        reads_frames = reads_frames or "f_lasti" in names
        if "tb_lasti" in names:
            return True
        if frame.f_code is code:
            return reads_frames or (callee is not frame and is_monitoring(callee, code))
        callee, frame = frame, frame.f_back
    return False


def is_monitoring(callback: FrameType, code: CodeType) -> bool:
    """A callback of `sys.monitoring` is given the code and an offset."""
    monitoring = getattr(sys, "monitoring", None)
    if not monitoring or not any(map(monitoring.get_tool, MONITORING_TOOLS)):
        return False
    return any(value is code for value in callback.f_locals.values())


def constants(code: CodeType) -> tuple[object, ...]:
    """Inner code stays traced, so that it is the very code of the functions made from it."""
    inner = {id(native.plain_code(constant)): constant for constant in real(code, "co_consts")}
    inner.pop(id(None), None)
    plain = native.plain_code(code) or code
    return tuple([inner.get(id(constant), constant) for constant in plain.co_consts])


def replaced(code: CodeType, changes: dict[str, Any]) -> CodeType:
    plain = native.plain_code(code) or code
    if changes.keys() <= DESCRIPTIONS:
        site = next((each for each in real(code, "co_consts") if type(each) is linking.Site), None)
        return linking.registered(Code.replace(code, **changes), plain.replace(**changes), site)
    return plain.replace(**{"co_consts": constants(code), **changes})


def without_probes(value: Any, _: None = None) -> Any:
    """A value for `marshal`, with plain code wherever it has traced code."""
    kind = type(value)
    if kind is Code:
        return native.plain_code(value) or value.replace(co_consts=without_probes(value.co_consts))
    if kind is dict:
        return dict(map(without_probes, value.items()))
    return kind(map(without_probes, value)) if kind in (tuple, list, set, frozenset) else value
