"""Writes the function through which an emitted test calls one of the user's."""

from __future__ import annotations

from inspect import Parameter as Declared
from typing import Any

from functions import ELEMENTS, Form, Function, Parameter
from subject import Subject, is_name

SUPPORT = {"as_argument", "as_plain", "module_in", "numpy", "importlib"}
BUILT_IN = {"float", "int", "bool", "str", "list", "tuple", "set", "frozenset"}


class WrapperScope:
    """A wrapper's own names. It imports for itself, so the user's never meet the test file's."""

    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.taken = SUPPORT | BUILT_IN
        self.imported: dict[tuple[str, str], str] = {}
        self.lines: list[str] = []
        self.imports: set[str] = set()

    def fresh(self, name: str) -> str:
        while name in self.taken:
            name += "_"
        self.taken.add(name)
        return name

    def name_for(self, module: str, path: list[str]) -> str:
        name, *rest = path
        if (module, name) not in self.imported:
            self.imported[module, name] = self.fresh(name)
            self.lines.append(self.import_line(module, name, self.imported[module, name]))
        return ".".join([self.imported[module, name], *rest])

    def import_line(self, module: str, name: str, local: str) -> str:
        if module in self.subject.files:
            return f"{local} = module_in({self.subject.files[module]!r}).{name}"
        if not all(map(is_name, module.split("."))):
            self.imports.add("import importlib")
            return f"{local} = importlib.import_module({module!r}).{name}"
        return f"from {module} import {name}" + ("" if local == name else f" as {local}")

    def built(self, form: Form, name: str) -> str:
        element = ELEMENTS[form.element].__name__
        containers = [container.__name__ for container in form.containers]
        code = f"as_argument({', '.join([name, element, *containers])})"
        if form.ndarray:
            self.imports.add("import numpy")
            code = f"numpy.array({code}, {element})"
        if form.constructor:
            kind = form.constructor.kind
            constructor = self.name_for(kind.__module__, kind.__qualname__.split("."))
            code = f"{constructor}({passed(form.constructor.parameter, code)})"
        return code


def wrapper(
    subject: Subject, function: Function, choices: list[int], identifier: str
) -> dict[str, Any]:
    scope = WrapperScope(subject)
    forms = function.forms(choices)
    names = [scope.fresh(parameter.name) for parameter in function.inputs]
    conversions = [f"{name} = {scope.built(form, name)}" for form, name in zip(forms, names)]
    *holder, own_name = function.path
    if function.receiver:
        callee = f"{names[0]}.{own_name}"
    elif function.needs_instance:
        callee = f"{scope.name_for(function.module, holder)}().{own_name}"
    else:
        callee = scope.name_for(function.module, list(function.path))
    arguments = map(passed, function.parameters, names[1:] if function.receiver else names)
    changed = [name for name, form in zip(names, forms) if form.rank][:1]
    result = ", ".join([f"{callee}({', '.join(arguments)})", *changed])
    body = [*scope.lines, "", *conversions, f"return as_plain({result})"]
    lines = [f"def {identifier}({', '.join(names)}):", *(f"    {line}".rstrip() for line in body)]
    return {"imports": sorted(scope.imports), "code": "\n".join(lines) + "\n"}


def passed(parameter: Parameter, code: str) -> str:
    if parameter.passing is Declared.KEYWORD_ONLY:
        return f"{parameter.name}={code}"
    return f"*{code}" if parameter.passing is Declared.VAR_POSITIONAL else code
