"""A listed function, the ways to pass its parameters, and how it is called."""

from __future__ import annotations

import importlib
from dataclasses import dataclass, field
from inspect import Parameter as Declared
from typing import Any

from plain import as_argument, as_plain
from sources import Source

ELEMENTS: dict[str, type] = {"number": float, "integer": int, "boolean": bool, "text": str}


@dataclass(frozen=True)
class Form:
    rank: int
    element: str
    containers: tuple[type, ...] = ()
    ndarray: bool = False
    constructor: Constructor | None = None

    def described(self) -> dict[str, Any]:
        return {"rank": self.rank, "element": self.element}

    def build(self, value: Any) -> Any:
        argument = as_argument(value, ELEMENTS[self.element], *self.containers)
        if self.ndarray:
            argument = importlib.import_module("numpy").array(argument, ELEMENTS[self.element])
        if self.constructor:
            return apply(self.constructor.kind, [self.constructor.parameter], [argument])
        return argument


@dataclass(frozen=True)
class Parameter:
    name: str
    passing: object  # One of the kinds of `inspect.Parameter`.
    forms: tuple[Form, ...] = ()
    obstacle: str | None = None


@dataclass(frozen=True)
class Constructor:
    """A class that is built from one sequence or matrix."""

    kind: type
    parameter: Parameter


@dataclass
class Function:
    module: str
    path: tuple[str, ...]  # The function's name, after its class's if it has one.
    holder: Any = None  # The module or class.
    needs_instance: bool = False
    receiver: Parameter | None = None  # Only if the instance is built from data.
    parameters: list[Parameter] = field(default_factory=list)
    signature: str = "()"
    place: str | None = None
    source: Source | None = None
    obstacle: str | None = None

    @property
    def name(self) -> str:
        return ".".join([self.module, *self.path])

    @property
    def inputs(self) -> list[Parameter]:
        return [self.receiver, *self.parameters] if self.receiver else self.parameters

    def described(self) -> dict[str, Any]:
        obstacles = [self.obstacle, *(each.obstacle for each in self.inputs)]
        return {
            "name": self.name,
            "signature": self.signature,
            "place": self.place,
            "key": self.source.key if self.source else self.name,
            "parameters": [
                {"forms": [form.described() for form in each.forms]} for each in self.inputs
            ],
            "is_single_precision": False,
            "obstacle": next(filter(None, obstacles), None),
        }

    def forms(self, choices: list[int]) -> list[Form]:
        return [each.forms[choice] for each, choice in zip(self.inputs, choices)]

    def call(self, choices: list[int], values: list[Any]) -> tuple[Any, bool]:
        """The plain result, and whether that is only an argument that was left as it was."""
        forms = self.forms(choices)
        arguments = [form.build(value) for form, value in zip(forms, values)]
        changed = next((each for each, form in zip(arguments, forms) if form.rank), None)
        if self.receiver:
            holder = arguments.pop(0)
        else:
            holder = self.holder() if self.needs_instance else self.holder
        result = apply(getattr(holder, self.path[-1]), self.parameters, arguments)
        plain = as_plain(result, changed)
        originals = (form.build(value) for form, value in zip(forms, values) if form.rank)
        return plain, result is None and repr(plain) == repr(as_plain(next(originals)))


def apply(function: Any, parameters: list[Parameter], arguments: list[Any]) -> Any:
    positional, named = [], {}
    for parameter, argument in zip(parameters, arguments):
        if parameter.passing is Declared.KEYWORD_ONLY:
            named[parameter.name] = argument
        elif parameter.passing is Declared.VAR_POSITIONAL:
            positional.extend(argument)
        else:
            positional.append(argument)
    return function(*positional, **named)
