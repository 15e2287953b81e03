"""What an annotation allows. It is read as text, since its names may not exist at run time."""

from __future__ import annotations

import ast
import builtins
import inspect
import sys
import typing
from dataclasses import dataclass
from typing import Any

from sources import indices_of, last_name
from vocabulary import words

MOST_ALIASES = 8
ELEMENTS = {
    **dict.fromkeys(words("float complex Real Number Complex SupportsFloat floating"), "number"),
    **dict.fromkeys(words("number float64 float32 float_ double"), "number"),
    **dict.fromkeys(words("int Integral SupportsIndex SupportsInt integer"), "integer"),
    **dict.fromkeys(words("int64 int32 int_ intp uint8"), "integer"),
    **dict.fromkeys(words("bool bool_"), "boolean"),
    **dict.fromkeys(words("str AnyStr"), "text"),
}
CONTAINERS: dict[str, type] = {
    **dict.fromkeys(words("list List Sequence MutableSequence Iterable Collection"), list),
    **dict.fromkeys(words("Reversible Sized Container"), list),
    **dict.fromkeys(words("tuple Tuple"), tuple),
    **dict.fromkeys(words("set Set AbstractSet MutableSet"), set),
    **dict.fromkeys(words("frozenset FrozenSet"), frozenset),
}
IMPOSSIBLE = {
    **dict.fromkeys(words("dict Dict Mapping MutableMapping"), "a dictionary"),
    "Callable": "a function",
    "Literal": "one of a few constants",
}


@dataclass(frozen=True)
class Shape:
    """By default, anything. One without ranks is an instance of `kind`, or cannot be passed."""

    ranks: tuple[int, ...] = (0, 1, 2)
    element: str | None = None
    containers: tuple[type, ...] = ()
    ndarray: bool = False
    kind: type | None = None
    what: str = "a container of other things than numbers"

    def inside(self, container: type) -> Shape:
        ranks = tuple(rank + 1 for rank in self.ranks if rank < 2)
        if self.ndarray:
            return Shape(ranks, self.element, ndarray=True)
        return Shape(ranks, self.element, (container, *self.containers))

    def described(self) -> str:
        if self.kind is None:
            return self.what
        return f"{'an' if self.kind.__name__[0] in 'AEIOUaeiou' else 'a'} {self.kind.__name__}"


def shapes_of(annotation: Any, names: dict[str, Any], owner: type | None) -> list[Shape]:
    if annotation is inspect.Parameter.empty:
        return [Shape()]
    return AnnotationReader(names, owner, MOST_ALIASES).value(annotation) or [Shape()]


@dataclass(frozen=True)
class AnnotationReader:
    names: dict[str, Any]
    owner: type | None
    aliases_left: int

    def value(self, value: Any) -> list[Shape]:
        if self.aliases_left == 0 or value is None or value is object:
            return [Shape()]
        deeper = AnnotationReader(self.names, self.owner, self.aliases_left - 1)
        if isinstance(value, typing.TypeVar):
            options = value.__constraints__ or [value.__bound__]
            return [shape for option in options for shape in deeper.value(option)]
        if inspect.isclass(value) and typing.get_origin(value) is None:
            if getattr(value, "_is_protocol", False) or value is Any:
                return [Shape()]
            return deeper.known(value.__name__, [], value) or [Shape((), kind=value)]
        if hasattr(value, "__supertype__"):
            return deeper.value(value.__supertype__)
        try:
            if type(value).__name__ == "TypeAliasType":
                return deeper.value(value.__value__)
            text = value if isinstance(value, str) else repr(value).replace("~", "")
            if "_SupportsArray" in text:  # NumPy's ArrayLike, spelled out.
                return [Shape((1, 2))]
            return deeper.node(ast.parse(text, mode="eval").body)
        except (SyntaxError, NameError):
            return [Shape()]

    def node(self, node: ast.expr) -> list[Shape]:
        if isinstance(node, ast.BinOp):
            return self.node(node.left) + self.node(node.right)
        if isinstance(node, ast.Constant):
            return self.value(node.value) if isinstance(node.value, str) else []
        if isinstance(node, ast.Call) and last_name(node.func) == "ForwardRef":
            return self.node(node.args[0])
        arguments: list[ast.expr] = []
        if isinstance(node, ast.Subscript):
            arguments = indices_of(node)
            node = node.value
        name, value = last_name(node), self.lookup(node)
        if name in ("Optional", "Union"):
            return [shape for argument in arguments for shape in self.node(argument)]
        if name in ("Annotated", "Final") and arguments:
            return self.node(arguments[0])
        if name == "NoneType":
            return []
        return self.known(name, arguments, value) or self.value(
            self.owner if name == "Self" else value
        )

    def known(self, name: str, arguments: list[ast.expr], value: Any) -> list[Shape]:
        if inspect.isclass(value) and value.__module__ == self.names.get("__name__"):
            return []  # The user's own Set or Number.
        if name in ELEMENTS:
            return [Shape((0,), ELEMENTS[name])]
        if name in CONTAINERS:
            items = [shape for argument in arguments for shape in self.node(argument)]
            return [item.inside(CONTAINERS[name]) for item in items or [Shape()]]
        if name in ("ndarray", "NDArray"):
            mentioned = ast.walk(arguments[-1]) if arguments else iter(())
            types = [last_name(each) for each in mentioned if isinstance(each, ast.expr)]
            element = next((ELEMENTS[each] for each in types if each in ELEMENTS), None)
            return [Shape((1, 2), element, ndarray=True)]
        if name == "ArrayLike":
            return [Shape((1, 2))]
        return [Shape((), what=IMPOSSIBLE[name])] if name in IMPOSSIBLE else []

    def lookup(self, node: ast.expr) -> Any:
        if isinstance(node, ast.Attribute):
            holder = sys.modules.get(ast.unparse(node.value)) or self.lookup(node.value)
            return getattr(holder, node.attr, None)
        name = last_name(node)
        return self.names.get(name, vars(builtins).get(name))
