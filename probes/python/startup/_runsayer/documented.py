"""What a function's own text says of its calls: its docstring's examples, and how it uses a value.

Nothing of it is run here. The calls are made later, confined.
"""

from __future__ import annotations

import ast
import builtins
import dis
import doctest
import inspect
import io
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from _runsayer import terms
from _runsayer.public_names import Member, place_of
from _runsayer.terms import NoTerm, Term, TermWriter

# A method that only one of these has gives a parameter's type away.
KNOWN_TYPES = (str, list, dict, set, io.StringIO)


def types_by_use(member: Member, parameter: str) -> list[str]:
    steps = list(dis.get_instructions(member.function))
    used, compared = set(), set()
    for load, after, then in zip(steps, steps[1:], steps[2:]):
        loaded = load.argval[-1:] if type(load.argval) is tuple else (load.argval,)
        if not load.opname.startswith("LOAD_FAST") or parameter not in loaded:
            continue
        if after.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            used.add(after.argval)
        elif after.opname in ("LOAD_CONST", "LOAD_SMALL_INT") and then.opname == "COMPARE_OP":
            compared.add(type(after.argval).__name__)
    fitting = [kind.__name__ for kind in KNOWN_TYPES if all(hasattr(kind, own) for own in used)]
    return fitting if len(fitting) == 1 else sorted(compared)


class ExampleReader:
    """Turns the examples of one docstring into terms."""

    def __init__(self, member: Member, writer: TermWriter) -> None:
        self.writer = writer
        self.scope = {**vars(builtins), **member.function.__globals__}
        self.variables: dict[str, Term] = {}
        self.calls: list[dict[str, Any]] = []

    def read(self, text: str) -> list[dict[str, Any]]:
        for statement in statements_in(text):
            self.writer.parts = 0
            with suppress(Exception):
                self.statement(statement)
        return self.calls

    def statement(self, node: ast.stmt) -> None:
        if isinstance(node, ast.ImportFrom):
            module = vars(sys.modules[node.module or ""])
            self.scope.update({own.asname or own.name: module[own.name] for own in node.names})
        elif isinstance(node, ast.Import):
            self.scope.update({own.name: sys.modules[own.name] for own in node.names})
        elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            self.variables.pop(node.targets[0].id, None)
            self.variables[node.targets[0].id] = self.term(node.value)
        else:
            for part in ast.walk(node):
                with suppress(Exception):
                    self.term(part) if isinstance(part, ast.Call) else None

    def value(self, node: ast.expr) -> Any:
        """Of a global name, or of what a module or class holds."""
        if isinstance(node, ast.Name) and node.id not in self.variables:
            return self.scope[node.id]
        holder = self.value(node.value) if isinstance(node, ast.Attribute) else None
        if isinstance(node, ast.Attribute) and (inspect.ismodule(holder) or type(holder) is type):
            return getattr(holder, node.attr)
        raise NoTerm

    def term(self, node: ast.expr) -> Term:
        with suppress(ValueError):
            return self.writer.term(ast.literal_eval(node))
        if isinstance(node, (ast.List, ast.Tuple)):
            return {"items": [type(node).__name__.lower(), [self.term(own) for own in node.elts]]}
        if isinstance(node, ast.Lambda):
            return {"code": {"text": ast.unparse(node), "name": "", "needs": []}}
        if isinstance(node, ast.Name) and node.id in self.variables:
            return self.variables[node.id]
        return self.call(node) if isinstance(node, ast.Call) else self.writer.term(self.value(node))

    def call(self, node: ast.Call) -> Term:
        called, writer = node.func, self.writer
        try:
            held = self.value(called)
            on, name = writer.term(held), ""
            member = writer.constructor_of(held) if isinstance(held, type) else None
            functions = writer.names.functions_in(held)
            members = (writer.names.members.get(place_of(own.__code__)) for own in functions)
            member = member or next(filter(None, members), None)
            classes = writer.names.classes_of(held) if isinstance(held, type) else []
        except NoTerm:
            if not isinstance(called, ast.Attribute):
                raise
            on, name, classes = self.term(called.value), called.attr, []
            wanted = [f"{owner}.{name}" for owner in on.get("made", {}).get("classes", [])]
            known = {own.qualified: own for own in writer.names.members.values()}
            member = next(known[own] for own in wanted if own in known)
        by = terms.call(on, self.step(node, name, member))
        if member:
            writer.used[member.qualified] = member
            self.calls.append(by)
        receiver = getattr(getattr(called, "value", None), "id", None)
        if name and receiver in self.variables:
            then = [*on["made"]["then"], by["step"]][: terms.MOST_STEPS]
            self.variables[receiver] = {"made": {**on["made"], "then": then}}
        return terms.made(by, classes)

    def step(self, node: ast.Call, name: str, member: Member | None) -> dict[str, object]:
        parameters = terms.parameters_of(member) if member else []
        parameters = parameters[member.form not in ("function", "static") :] if member else []
        stars = [f"*{own.name}" for own in parameters if own.kind is own.VAR_POSITIONAL]
        names = [own.name for own in parameters if own.kind < own.VAR_POSITIONAL]
        names += (stars or [""]) * len(node.args)
        arguments = [terms.argument(own, self.term(given)) for own, given in zip(names, node.args)]
        for keyword in node.keywords:
            arguments.append(terms.argument(keyword.arg or "", self.term(keyword.value), True))
        return terms.step("call", name, arguments, member.qualified if member else "")


def statements_in(text: str) -> Iterator[ast.stmt]:
    with suppress(ValueError):
        for example in doctest.DocTestParser().get_examples(text):
            with suppress(SyntaxError):
                yield from ast.parse(example.source).body


def examples_of(member: Member, writer: TermWriter) -> Iterator[dict[str, Any]]:
    """Those of the function, and of its class."""
    texts = {member.function.__doc__, getattr(member.holder, "__doc__", None)}
    for text in sorted(text for text in texts if isinstance(text, str) and ">>>" in text):
        yield from ExampleReader(member, writer).read(text)
