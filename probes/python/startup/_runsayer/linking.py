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
    return native.new_site(Site, function, (*map(int, numbers), names))


def linked(code: CodeType, plain: CodeType | None, unit: int) -> CodeType:
    """The code with its sites, which reads as `plain`."""
    constants = list(code.co_consts)
    counterparts = pair_inner_code(code, plain) if plain else {}
    for index, constant in enumerate(constants):
        if type(constant) is frozenset and len(constant) == 1:
            (placeholder,) = constant
            if type(placeholder) is bytes and placeholder.startswith(PREFIX):
                constants[index] = new_site(unit, placeholder)
        elif type(constant) is type(code):
            constants[index] = linked(constant, counterparts.get(id(constant)), unit)
    return registered(code.replace(co_consts=tuple(constants)), plain)


def registered(traced: CodeType, plain: CodeType | None) -> CodeType:
    for constant in traced.co_consts:
        if type(constant) is Site:
            native.add_code(traced, constant)
            break
    if plain:
        native.set_plain_code(traced, plain)
    return traced


def inner_code(code: CodeType) -> dict[tuple[str, int], list[CodeType]]:
    found: dict[tuple[str, int], list[CodeType]] = {}
    for constant in code.co_consts:
        if type(constant) is type(code):
            found.setdefault((constant.co_name, constant.co_firstlineno), []).append(constant)
    return found


def pair_inner_code(rewritten: CodeType, plain: CodeType) -> dict[int, CodeType]:
    """The plain code for each function, class and comprehension in `rewritten`, by its id."""
    pairs: dict[int, CodeType] = {}
    groups = inner_code(rewritten)
    plain_groups = inner_code(plain) if groups else {}
    for place, group in groups.items():
        plain_group = plain_groups.get(place, [])
        if len(plain_group) == 1:  # Before 3.11, equal lambdas on one line are compiled into one.
            plain_group = plain_group * len(group)
        if len(plain_group) == len(group):
            pairs.update(zip(map(id, group), plain_group))
    return pairs
