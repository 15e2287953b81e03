"""The ways to pass a parameter: those that its annotation allows, ordered by its uses and name."""

from __future__ import annotations

import dataclasses
import functools
import importlib.util
import inspect
import re
import sys
from dataclasses import dataclass
from inspect import Parameter as Declared
from typing import Any

import vocabulary as known
from annotations import Shape, shapes_of
from functions import Constructor, Form, Parameter
from sources import Source, module_of, signature_of, source_of, undecorated
from usage import field_facts, parameter_facts
from vocabulary import Fact, Use, uses_numpy

NUMERIC = {Use.ARITHMETIC, Use.SCALAR, Use.INTEGER}
RANKS_AFTER = {0: (0, 1, 2), 1: (1, 2, 0), 2: (2, 1, 0)}


@dataclass(frozen=True)
class ParameterGuess:
    ranks: tuple[int, ...]
    element: str
    ndarray: bool
    attributes: frozenset[str]  # Those that no number, text, list or array has.
    is_peer: bool  # In a method, it is probably of the same class as `self`.
    obstacle: str | None

    def elements(self, rank: int, declared: set[str | None]) -> list[str]:
        """In order, out of those `declared`, where None leaves the choice open."""
        likeliest = [self.element] if rank == self.ranks[0] else []
        usual = ["number", "integer"] if rank < 2 or likeliest else ["number"]
        options = {*declared, *likeliest, *usual} if None in declared else declared
        order = dict.fromkeys([*likeliest, "number", "integer", "boolean", "text"])
        return [element for element in order if element in options]


def guess(
    name: str, position: int, facts: set[Fact], source: Source | None, class_name: str = ""
) -> ParameterGuess:
    own = {use for use, depth in facts if depth == 0}
    words = words_in(name)
    named = rank_by_name(name, words)
    if named is None and position == 0 and source:
        named = rank_by_subject(source.function.__name__)
    rank = rank_by_use(name, position, facts, named)
    if rank != 0 and named != 0:
        rank = rank_by_subject(class_name) or rank
    if rank is None:
        rank = (
            int(position == 0 or bool(re.fullmatch(r"[ybv]|[a-z]2", name)))
            if named is None
            else named
        )
    attributes = frozenset(use for use in own if isinstance(use, str))
    return ParameterGuess(
        ranks=RANKS_AFTER[rank],
        element=element_of(words, facts, rank),
        ndarray=Use.NUMPY in own or bool(source and Use.LIST not in own and uses_numpy(source)),
        attributes=attributes,
        is_peer=Use.PEER in own or (name == "other" and not own & NUMERIC),
        obstacle=obstacle_of(words, own),
    )


def words_in(name: str) -> set[str]:
    return set(re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()))


def rank_by_subject(name: str) -> int | None:
    """What the name of a function or class says about its first parameter."""
    words = words_in(name)
    if words & known.MATRIX_SUBJECTS:
        return 2
    return 1 if "vector" in words else None


def rank_by_name(name: str, words: set[str]) -> int | None:
    if words & {"n", "num", "size", "count", "index", "length"}:  # As in `n_rows`.
        return 0
    if words & known.MATRIX_NAMES or re.fullmatch(r"[ABCMX][AB\d]?|m\d", name):
        return 2
    if words & (known.VECTOR_NAMES | known.CONTAINER_NAMES):
        return 1
    if words & (known.INTEGER_NAMES | known.NUMBER_NAMES | known.TEXT_NAMES):
        return 0
    return 1 if re.search(r"[^sui]s$", name) else None


def rank_by_use(name: str, position: int, facts: set[Fact], named: int | None) -> int | None:
    own = {use for use, depth in facts if depth == 0}
    items = {use for use, depth in facts if depth == 1}
    if Use.TEXT in own or (Use.TEXT in items and not items & NUMERIC and named != 1):
        return 0
    if items & {Use.CONTAINER, Use.MATRIX} and Use.TEXT not in items:
        return 2
    if Use.MATRIX in own:
        is_vector = name in known.VECTOR_NAMES or re.fullmatch(r"[uvwxy]\d?", name)
        return 1 if is_vector else 2
    if Use.CONTAINER in own:
        if name in known.TEXT_NAMES and not items & NUMERIC:
            return 0
        is_matrix = named == 2 or name == "m"
        return 2 if is_matrix and not items & NUMERIC else 1
    if own & {Use.SCALAR, Use.INTEGER} and not (named and Use.ELEMENTWISE in own):
        return 0
    if Use.ELEMENTWISE in own:
        return 1 if named is None else named
    if Use.ARITHMETIC in own:
        return named or 0
    if name == "m" and position == 0:
        return 2
    return 0 if own == {Use.TRUTH} and not named else None


def element_of(words: set[str], facts: set[Fact], rank: int) -> str:
    uses = {use for use, depth in facts if depth == rank}
    if Use.TEXT in uses or (rank == 0 and (Use.TEXT, 1) in facts):
        return "text"
    if Use.INTEGER in uses or (rank == 0 and words & known.INTEGER_NAMES):
        return "integer"
    if rank == 0 and words & known.TEXT_NAMES and not uses & NUMERIC:
        return "text"
    return "boolean" if rank == 0 and uses == {Use.TRUTH} else "number"


def obstacle_of(words: set[str], uses: set[Use | str]) -> str | None:
    if uses & (NUMERIC | {Use.MATRIX, Use.NUMPY}):
        return None
    if Use.MAPPING in uses and Use.LIST not in uses and not words & known.CONTAINER_NAMES:
        return "it takes a dictionary"
    if Use.CONTAINER in uses:
        return None
    if Use.CALLED in uses or words & known.FUNCTION_NAMES:
        return "it takes a function"
    if Use.MAPPING in uses:
        return "it takes a dictionary"
    return "it takes an object" if any(isinstance(use, str) for use in uses) else None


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
    declared: Declared, likely: ParameterGuess, names: dict[str, Any], owner: type | None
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


def plain_forms(shapes: list[Shape], likely: ParameterGuess) -> list[Form]:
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


def containers(shape: Shape, rank: int, element: str, likely: ParameterGuess) -> list[Form]:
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


def classes(likely: ParameterGuess, names: dict[str, Any], owner: type | None) -> list[type]:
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
        if module_of(kind).partition(".")[0] == package and likely.attributes <= attributes_of(kind)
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
    data = parameter(first, likely, getattr(sys.modules.get(module_of(kind)), "__dict__", {}), kind)
    forms = [form for form in data.forms if not form.constructor]
    if not forms or forms[0].rank == 0:
        return None if needed else ()
    constructor = Constructor(kind, Parameter(data.name, data.passing))
    return tuple(dataclasses.replace(form, constructor=constructor) for form in forms if form.rank)
