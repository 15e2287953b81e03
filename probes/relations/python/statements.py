"""Lowers a function's statements to a control-flow graph."""

from __future__ import annotations

import ast
from typing import Any

from expressions import Ends, Expressions, Loop
from labels import OPERATORS
from sources import Source


class Statements(Expressions, ast.NodeVisitor):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.loops: list[Loop] = []
        self.exits: Ends = []

    def function(self) -> None:
        self.block([*self.source.body, ast.Return(None)])
        self.ends = self.exits
        self.add("exit")

    def block(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            self.visit(statement)

    def generic_visit(self, node: ast.AST) -> None:
        """Definitions, imports, declarations and `pass` have no nodes."""

    def visit_Expr(self, node: ast.Expr) -> None:
        if isinstance(node.value, ast.Call):
            self.call(node.value, unknown="call:void")
        else:
            self.value(node.value)

    def visit_Assign(self, node: ast.Assign) -> None:
        first, *others = node.targets
        if isinstance(first, ast.Tuple) and isinstance(node.value, ast.Tuple):
            for target, value in zip(first.elts, node.value.elts):
                self.assign(target, value)
        else:
            self.assign(first, node.value)
        for target in others:
            self.store(target, is_copy=True)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> None:
        if node.value:
            self.assign(node.target, node.value)

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        self.values([node.target, node.value])
        self.add(OPERATORS[type(node.op)])
        if not isinstance(node.target, ast.Name):
            self.add("store" if isinstance(node.target, ast.Subscript) else "put")

    def visit_Delete(self, node: ast.Delete) -> None:
        for target in node.targets:
            self.store(target)

    def visit_Return(self, node: ast.Return) -> None:
        self.values([node.value])
        self.exits += self.leave("return")

    def visit_Raise(self, node: ast.Raise) -> None:
        self.values([node.exc])
        self.exits += self.leave("throw")

    def visit_Assert(self, node: ast.Assert) -> None:
        holds = self.branch(node.test, wanted=False)
        self.add("new")
        self.exits += self.leave("throw")
        self.ends = holds

    def visit_If(self, node: ast.If) -> None:
        otherwise = self.branch(node.test)
        self.block(node.body)
        done = self.leave("goto") if node.orelse else self.ends
        self.ends = otherwise
        self.block(node.orelse)
        self.ends = self.ends + done

    def visit_While(self, node: ast.While) -> None:
        head, loop = len(self.labels), Loop()
        exhausted = self.branch(node.test)
        self.loop_body(loop, node.body)
        self.edges.update((jump, head) for jump in loop.continues)
        self.go_back(head)
        self.ends = exhausted
        self.after_loop(loop, node.orelse)

    def visit_For(self, node: ast.For | ast.AsyncFor) -> None:
        with self.iteration(node.target, node.iter) as loop:
            self.loop_body(loop, node.body)
        self.after_loop(loop, node.orelse)

    visit_AsyncFor = visit_For

    def loop_body(self, loop: Loop, body: list[ast.stmt]) -> None:
        self.loops.append(loop)
        self.block(body)
        self.loops.pop()

    def after_loop(self, loop: Loop, orelse: list[ast.stmt]) -> None:
        self.block(orelse)
        self.ends = self.ends + loop.breaks

    def visit_Break(self, node: ast.Break) -> None:
        self.loops[-1].breaks += self.leave("goto")

    def visit_Continue(self, node: ast.Continue) -> None:
        self.loops[-1].continues += self.leave("goto")

    def visit_With(self, node: ast.With | ast.AsyncWith) -> None:
        self.values(item.context_expr for item in node.items)
        self.block(node.body)

    visit_AsyncWith = visit_With

    def visit_Try(self, node: Any) -> None:
        """Only an exception leads to a handler."""
        self.block(node.body + node.orelse + node.finalbody)

    visit_TryStar = visit_Try

    def visit_Match(self, node: Any) -> None:
        self.value(node.subject)
        self.add("switch")
        switch = unmatched = self.ends
        done: Ends = []
        refused: Ends = []
        for case in node.cases:
            self.ends = switch + refused
            refused = self.branch(case.guard) if case.guard else []
            self.block(case.body)
            done += self.ends if case is node.cases[-1] else self.leave("goto")
            matches_all = type(case.pattern).__name__ == "MatchAs" and not case.pattern.pattern
            if matches_all and not case.guard:
                unmatched = []
        self.ends = done + unmatched + refused
