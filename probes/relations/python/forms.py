"""The ways to pass a parameter: those that its annotation allows, the likeliest first."""

from __future__ import annotations

import dataclasses
import functools
import importlib.util
import inspect
import sys
from inspect import Parameter as Declared
from typing import Any

from annotations import Shape, shapes_of
from functions import Constructor, Form, Parameter
from guesses import Guess, guess
from sources import home, signature_of, source_of, undecorated
from usage import field_facts, parameter_facts
from vocabulary import Fact

SPREAD = (Declared.VAR_POSITIONAL, Declared.VAR_KEYWORD)
being_built: set[type] = set()


def parameters_of(function: Any, declared: list[Declared], owner: type | None) -> list[Parameter]:
    source = source_of(function)
    facts = parameter_facts(source) if source else {}
    names = getattr(function, "__globals__", {})
    return [
        parameter(each, guess(each.name, index, facts.get(each.name, set()), source), names, owner)
        for index, each in enumerate(required(declared))
    ]


def required(declared: list[Declared]) -> list[Declared]:
    """`*args` counts only if there is no other positional parameter."""
    return [
        each
        for each in declared
        if (each.kind not in SPREAD and each.default is Declared.empty)
        or (each.kind is Declared.VAR_POSITIONAL and each is declared[0])
    ]


def parameter(
    declared: Declared, likely: Guess, names: dict[str, Any], owner: type | None
) -> Parameter:
    shapes = shapes_of(declared.annotation, names, owner)
    if declared.kind is Declared.VAR_POSITIONAL:
        shapes = [shape.inside(list) for shape in shapes]
    if shapes == [Shape()]:
        kinds = classes(likely, names, owner)
        if likely.obstacle and not any(map(instances, kinds)):
            return Parameter(declared.name, declared.kind, obstacle=likely.obstacle)
    else:
        kinds = [shape.kind for shape in shapes if shape.kind]
    forms = [form for kind in kinds for form in instances(kind) or ()] + plain_forms(shapes, likely)
    obstacle = None if forms else f"it takes {shapes[0].described()}"
    return Parameter(declared.name, declared.kind, tuple(dict.fromkeys(forms)), obstacle)


def plain_forms(shapes: list[Shape], likely: Guess) -> list[Form]:
    forms = []
    for rank in likely.ranks:
        fitting = [shape for shape in shapes if rank in shape.ranks]
        for element in likely.elements(rank, {shape.element for shape in fitting}):
            for shape in fitting:
                if shape.element in (None, element):
                    forms += containers(shape, rank, element, likely)
    if Shape() in shapes:  # A user's relation may hand it the text that another function returned.
        forms += [Form(rank, "text", (list,) * rank) for rank in (0, 1)]
    return forms


def containers(shape: Shape, rank: int, element: str, likely: Guess) -> list[Form]:
    nested = Form(rank, element, (*shape.containers, list, list)[:rank])
    if rank == 0 or shape.containers or element == "text" or not has_numpy():
        return [nested]
    array = dataclasses.replace(nested, ndarray=True)
    if shape.ndarray:
        return [array]
    return [array, nested] if likely.ndarray else [nested, array]


@functools.cache
def has_numpy() -> bool:
    return "numpy" in sys.modules or importlib.util.find_spec("numpy") is not None


def classes(likely: Guess, names: dict[str, Any], owner: type | None) -> list[type]:
    """The classes nearby that a parameter without annotation may be an instance of."""
    if owner and likely.is_peer:
        return [owner]
    if not likely.attributes:
        return []
    package = str(names.get("__name__")).partition(".")[0]
    nearby = [each for each in (owner, *names.values()) if inspect.isclass(each)]
    return [
        kind
        for kind in nearby
        if home(kind).partition(".")[0] == package and likely.attributes <= attributes_of(kind)
    ]


def attributes_of(kind: type) -> set[str]:
    return {*dir(kind), *field_facts(kind), *getattr(kind, "__dataclass_fields__", ())}


def instances(kind: type) -> tuple[Form, ...] | None:
    """The ways to build a class from data: none if it needs no data, None if it needs more."""
    if kind in being_built or inspect.isabstract(kind) or "<locals>" in kind.__qualname__:
        return None
    being_built.add(kind)
    try:
        return constructions(kind)
    finally:
        being_built.remove(kind)


@functools.cache
def constructions(kind: type) -> tuple[Form, ...] | None:
    initializer = undecorated(inspect.getattr_static(kind, "__init__"), "__init__")
    if initializer is list.__init__:
        data = Parameter("items", Declared.POSITIONAL_ONLY)
        return tuple(
            Form(rank, "number", (list,) * rank, False, Constructor(kind, data)) for rank in (1, 2)
        )
    signature = signature_of(kind)
    if signature is None:
        return None
    declared = list(signature.parameters.values())
    needed = [each for each in required(declared) if each.kind not in SPREAD]
    if len(needed) > 1:
        return None
    if not declared or declared[0].kind is Declared.VAR_KEYWORD:
        return ()
    first = (needed or declared)[0]
    source = source_of(initializer)
    facts: set[Fact] = field_facts(kind).get(first.name, set())
    if source:
        facts = parameter_facts(source).get(first.name, set())
    likely = guess(first.name, 1, facts, source, kind.__name__)
    data = parameter(first, likely, getattr(sys.modules.get(home(kind)), "__dict__", {}), kind)
    forms = [form for form in data.forms if not form.constructor]
    if not forms or forms[0].rank == 0:
        return None if needed else ()
    constructor = Constructor(kind, Parameter(data.name, data.passing))
    return tuple(dataclasses.replace(form, constructor=constructor) for form in forms if form.rank)
