"""Replaces the placeholders among rewritten code's constants with site objects."""

from __future__ import annotations

import sys

from _runsayer import native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType

PREFIX = b"\0runsayer\0"
ROWS_PREFIX = b"\0runsayer-rows\0"
Code: type[CodeType] = type(sys._getframe().f_code)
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
    constants, site, counterparts = list(code.co_consts), None, None
    for index, constant in enumerate(constants):
        if type(constant) is frozenset and len(constant) == 1:
            (placeholder,) = constant
            if type(placeholder) is bytes and placeholder.startswith(PREFIX):
                constants[index] = site = new_site(unit, placeholder)
            elif type(placeholder) is bytes and placeholder.startswith(ROWS_PREFIX):
                from _runsayer import row_scopes

                constants[index] = row_scopes.new_probe(unit, placeholder[len(ROWS_PREFIX) :])
        elif type(constant) is Code:
            if counterparts is None:
                counterparts = pair_inner_code(code, plain) if plain else {}
            constants[index] = linked(constant, counterparts.get(id(constant)), unit)
    return registered(code.replace(co_consts=tuple(constants)), plain, site)


def registered(traced: CodeType, plain: CodeType | None, any_site: object) -> CodeType:
    if any_site is not None:
        native.add_code(traced, any_site)
    if plain:
        native.set_plain_code(traced, plain)
    return traced


def inner_code(code: CodeType) -> dict[tuple[str, int], list[CodeType]]:
    found: dict[tuple[str, int], list[CodeType]] = {}
    for constant in code.co_consts:
        if type(constant) is Code:
            found.setdefault((constant.co_name, constant.co_firstlineno), []).append(constant)
    return found


def pair_inner_code(rewritten: CodeType, plain: CodeType) -> dict[int, CodeType]:
    """The plain code for each function, class and comprehension in `rewritten`, by its id."""
    pairs: dict[int, CodeType] = {}
    plain_groups = inner_code(plain)
    for place, group in inner_code(rewritten).items():
        plain_group = plain_groups.get(place, [])
        if len(plain_group) == 1:  # Before 3.11, equal lambdas on one line are compiled into one.
            plain_group = plain_group * len(group)
        if len(plain_group) == len(group):
            pairs.update(zip(map(id, group), plain_group))
    return pairs
