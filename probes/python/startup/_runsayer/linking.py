"""Replaces the placeholders among rewritten code's constants with site objects."""

from __future__ import annotations

import sys

from _runsayer import native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType

PREFIX = b"\0runsayer\0"
Site = native.site_type()
functions: dict[tuple[int, bytes], int] = {}


def new_site(unit: int, placeholder: bytes) -> object:
    index, *numbers, path = placeholder[len(PREFIX) :].split(b" ")
    function = functions.get((unit, index))
    if function is None:
        function = functions[unit, index] = native.new_function(unit, int(index))
    names = tuple(map(sys.intern, path.decode().split("."))) if path else ()
    return native.new_site(Site, function, (*map(int, numbers), names, placeholder))


def linked(code: CodeType, unit: int) -> CodeType:
    constants, site = list(code.co_consts), None
    for index, constant in enumerate(constants):
        if type(constant) is frozenset and len(constant) == 1:
            (placeholder,) = constant
            if type(placeholder) is bytes and placeholder.startswith(PREFIX):
                constants[index] = site = new_site(unit, placeholder)
        elif type(constant) is type(code):
            constants[index] = linked(constant, unit)
    code = code.replace(co_consts=tuple(constants))
    if site is not None:
        native.add_code(code, site)
    return code


def reduce(site: object) -> tuple[object, ...]:
    """Lets cloudpickle and dill send a traced function to another process of the run."""
    return new_site, native.placeholder_of(site)


Site.__reduce__ = reduce  # type: ignore[assignment]
