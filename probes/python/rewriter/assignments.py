"""Observes what statements assign.

A variable is read back after the statement, which also shows that the statement completed, and
leaves `text += piece` as cheap as it was.
"""

from __future__ import annotations

import ast
from typing import Optional

from rewriter.expressions import Expressions
from rewriter.placeholders import Action, Probe, load, statement
from rewriter.sites import RAN, Edge
from rewriter.syntax import dotted_name, leaf_targets, shape

# The outcomes after which control is here; None when no probe tells.
Flow = Optional[list[Edge]]
Rewritten = tuple[list[ast.stmt], Flow]


class Assignments(Expressions):
    def assignment(self, node: ast.Assign | ast.AugAssign | ast.AnnAssign) -> Rewritten:
        assert node.value is not None
        targets: list[ast.expr] = node.targets if isinstance(node, ast.Assign) else [node.target]
        stored = [it for it in targets if isinstance(it, (ast.Attribute, ast.Subscript))]
        if isinstance(node, ast.AugAssign):
            self.uses.append(".".join(dotted_name(node.target) or ()))
            node.op = self.mutated(node.op, node)
            node.value = self.observed_if_new(node.value)
        elif stored:
            # A property or a container would have to run code to give the value back.
            site = self.site("field", node.lineno, self.text(stored[0]), shape(node))
            node.value = self.observed(site, node.value)
            targets = [target for target in targets if target not in stored]
            for target in stored:
                self.value(target)
        else:
            is_one_name = isinstance(targets[0], ast.Name) and not self.scope.is_class_body
            node.value = self.value(node.value, is_observed=is_one_name)
        probes, flow = self.read_back(targets, shape(node), None)
        return [node, *probes], flow

    def read_back(self, targets: list[ast.expr], code: str, flow: Flow) -> Rewritten:
        """Statements that observe what was just assigned. `code` identifies the assignment."""
        probes: list[ast.stmt] = []
        for target in (leaf for whole in targets for leaf in leaf_targets(whole)):
            names = dotted_name(target)
            if not names or self.scope.is_class_body:
                self.value(target)
                continue
            probe = self.reader(names, target.lineno, code)
            probes.append(statement(probe.on(load(names[0], target))))
            flow = [(probe.site, RAN)]
        return probes, flow

    def reader(self, names: list[str], line: int, code: str) -> Probe:
        text = ".".join(names)
        if len(names) == 1:
            site = self.site(self.variable_kind(text), line, text, text + code)
            return self.probe(Action.VALUE, site)
        path = ".".join(self.mangled(name) for name in names[1:])
        return self.probe(Action.FIELD, self.site("field", line, text, text + code), path=path)

    def mangled(self, name: str) -> str:
        owner = self.scope.class_name.lstrip("_")
        is_private = name.startswith("__") and not name.endswith("__")
        return f"_{owner}{name}" if owner and is_private else name
