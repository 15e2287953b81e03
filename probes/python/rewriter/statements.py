"""Puts probes into statements.

Lines have no probes of their own. Each statement is tied to the outcomes that lead to it, such as
a branch taken or the assignment before it, and gets a mark only where there is none.
"""

from __future__ import annotations

import ast
import sys
from dataclasses import replace
from typing import Optional

from rewriter import fingerprint
from rewriter.expressions import ExpressionRewriter, Scope
from rewriter.mutation import Mutator
from rewriter.placeholders import (
    IS_ASYNC,
    IS_GENERATOR,
    SKIPS_ASSERTION_ERRORS,
    SPLITS,
    Action,
    Probe,
    load,
    none,
    statement,
)
from rewriter.selection import SPLIT, UNTRACED, Selection
from rewriter.sites import FALSE, RAN, TRUE, Edge, SiteTable
from rewriter.syntax import (
    FunctionNode,
    captures,
    dotted_name,
    header_shape,
    inner_statements,
    is_docstring,
    leaf_targets,
    located,
    nowhere,
    parameters,
    shape,
)

# The outcomes after which control is here; None when no probe tells.
Flow = Optional[list[Edge]]
Rewritten = tuple[list[ast.stmt], Flow]


def joined(*flows: Flow) -> Flow:
    if any(flow is None for flow in flows):
        return None
    return [edge for flow in flows for edge in flow or ()]


class StatementRewriter(ExpressionRewriter):
    def __init__(self, table: SiteTable, selection: Selection, mutator: Mutator) -> None:
        super().__init__(table, mutator)
        self.selection = selection
        # What leads to each `break` and `continue` of the innermost loop.
        self.breaks: list[Edge] = []
        self.continues: list[Edge] = []

    def module(self, tree: ast.Module) -> list[ast.stmt]:
        shape(tree)
        self.table.constants = fingerprint.constants(tree)
        self.table.add_function(fingerprint.of_module(tree).function("<module>", 1))
        if self.selection.choice("<module>") != UNTRACED:
            return self.block(tree.body, None)[0]
        self.untraced(tree)
        return tree.body

    def untraced(self, node: ast.AST) -> None:
        """Leaves the code as it is, but for the functions defined in it, which may be traced."""
        for inner in inner_statements(node):
            if isinstance(inner, FunctionNode):
                self.function(inner)
            elif isinstance(inner, ast.ClassDef):
                with self.within(self.class_scope(inner)):
                    self.untraced(inner)
            else:
                self.untraced(inner)

    def block(self, body: list[ast.stmt], flow: Flow) -> Rewritten:
        rewritten: list[ast.stmt] = []
        for node in body:
            if isinstance(node, (ast.Global, ast.Nonlocal)):
                self.scope.outer_names.update(node.names)
            if has_no_effect(node):
                rewritten.append(node)
                continue
            if self.selection.ignores(node):
                rewritten.append(node)
                flow = self.after_ignored(node)
                continue
            code = header_shape(node)
            if flow is None:
                mark = self.mark(node.lineno, code)
                rewritten.append(statement(mark.plus(first_part(node))))
                flow = [(mark.site, RAN)]
            site = self.line(node.lineno, node.col_offset, code, flow)
            self.table.sites[site].anchor |= fingerprint.is_definition(node)
            outer_pauses, self.pauses = self.pauses, False
            statements, flow = self.statement(node, site, flow)
            if self.pauses:  # An exception that is thrown into a generator resumes it too.
                resume = statement(self.probe(Action.RESUME, 0).on(none(node)))
                statements = [reraising(statements, [resume], node, node)]
            self.pauses = outer_pauses
            rewritten += statements
            uses = self.table.sites[site].uses
            uses[:] = dict.fromkeys(filter(None, uses))
        return rewritten, flow

    def after_ignored(self, assertion: ast.stmt) -> Flow:
        if isinstance(assertion, ast.If):
            assertion.orelse, flow = self.block(assertion.orelse, None)
            return flow
        return [] if isinstance(assertion, ast.Raise) else None

    def mark(self, line: int, code: str) -> Probe:
        return self.probe(Action.MARK, self.site("mark", line, "", code))

    def line(self, line: int, column: int, code: str, flow: list[Edge]) -> int:
        """Adds a statement's site. The variables read from here on are its uses."""
        site = self.site("statement", line, self.table.rest_of_line(line, column), code)
        self.table.lead(flow, site)
        self.uses = self.table.sites[site].uses
        return site

    def statement(self, node: ast.stmt, site: int, flow: list[Edge]) -> Rewritten:
        if isinstance(node, (ast.Assign, ast.AugAssign, ast.AnnAssign)):
            return self.assignment(node)
        if isinstance(node, ast.If):
            node.test, branch = self.branch(node.test, node)
            node.body, after_body = self.block(node.body, [(branch, TRUE)])
            node.orelse, after_else = self.block(node.orelse, [(branch, FALSE)])
            return [node], joined(after_body, after_else)
        if isinstance(node, ast.Return):
            return self.return_(node), []
        if isinstance(node, (ast.For, ast.AsyncFor)):
            return self.for_(node)
        if isinstance(node, ast.While):
            return self.while_(node, site)
        if isinstance(node, (ast.With, ast.AsyncWith)):
            return self.with_(node)
        if isinstance(node, ast.Try) or type(node).__name__ == "TryStar":
            return self.try_(node, flow)  # type: ignore[arg-type]
        if isinstance(node, ast.Assert):
            return self.assertion(node, flow)
        if isinstance(node, FunctionNode):
            self.function(node)
        elif isinstance(node, ast.ClassDef):
            self.class_(node)
        elif isinstance(node, (ast.Break, ast.Continue)):
            (self.breaks if isinstance(node, ast.Break) else self.continues).extend(flow)
            return [node], []
        elif isinstance(node, ast.Pass):
            return [node], flow
        elif isinstance(node, (ast.Expr, ast.Raise, ast.Delete)):
            self.children(node)
        elif sys.version_info >= (3, 10) and isinstance(node, ast.Match):
            return self.match(node)
        return [node], [] if isinstance(node, ast.Raise) else None

    def assignment(self, node: ast.Assign | ast.AugAssign | ast.AnnAssign) -> Rewritten:
        """Reading a variable back shows that the statement completed, and keeps `+=` cheap."""
        assert node.value is not None
        targets: list[ast.expr] = node.targets if isinstance(node, ast.Assign) else [node.target]
        stored = [each for each in targets if isinstance(each, (ast.Attribute, ast.Subscript))]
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

    def return_(self, node: ast.Return) -> list[ast.stmt]:
        if node.value:
            probe = self.ending(Action.RESULT, self.site_for("return", node.value))
            node.value = probe.on(self.value(node.value, is_observed=True), node.value)
            return [node]
        # An async generator may return no value, not even None.
        return [self.return_none(node.lineno, shape(node), node), node]

    def return_none(self, line: int, code: str, at: ast.AST) -> ast.stmt:
        site = self.site("return", line, "None", code)
        self.table.sites[site].literal = True
        return statement(self.ending(Action.RESULT, site).on(none(at)))

    def assertion(self, node: ast.Assert, flow: list[Edge]) -> Rewritten:
        if sys.flags.optimize:
            return [node], flow
        if sys.version_info[:2] == (3, 11):
            # Its compiler reports a failure at the last comparison, which is about to be replaced.
            located(node, last_comparison(node.test) or node)
        node.test, branch = self.branch(node.test, node)
        return [node], [(branch, TRUE)]

    def loop_body(self, body: list[ast.stmt], flow: Flow) -> tuple[Rewritten, list[Edge], bool]:
        """Also gives what leads to a `continue`, and whether there is a `break`."""
        outer = self.breaks, self.continues
        self.breaks, self.continues = breaks, continues = list[Edge](), list[Edge]()
        rewritten = self.block(body, flow)
        self.breaks, self.continues = outer
        return rewritten, continues, bool(breaks)

    def for_(self, node: ast.For | ast.AsyncFor) -> Rewritten:
        text, code = f"for {self.text(node.target)} in {self.text(node.iter)}", header_shape(node)
        probe = self.probe(Action.LOOP, self.site("loop", node.lineno, text, code), count=2)
        branch = self.site("branch", node.lineno, text, code)
        node.iter = probe.on(self.observed_if_new(node.iter))
        targets, flow = self.read_back([node.target], code, [(branch, TRUE)])
        (body, _), _, breaks = self.loop_body(node.body, flow)
        orelse, flow = self.block(node.orelse, [(branch, FALSE)])
        node.body = [statement(probe.plus(node.target)), *targets, *body]
        node.orelse = [statement(probe.minus(node.target)), *orelse]
        return [node], None if breaks else flow

    def while_(self, node: ast.While, site: int) -> Rewritten:
        text, code = f"while {self.text(node.test)}", header_shape(node)
        probe = self.probe(Action.LOOP, self.site("loop", node.lineno, text, code))
        node.test, branch = self.branch(node.test, node)
        (body, after_body), continues, breaks = self.loop_body(node.body, [(branch, TRUE)])
        if after_body is None:
            mark = self.mark(node.lineno, code + " again")
            body.append(statement(mark.plus(nowhere(node))))
            after_body = [(mark.site, RAN)]
        self.table.lead(after_body + continues, site)
        node.body = [statement(probe.plus(nowhere(node))), *body]
        node.orelse, flow = self.block(node.orelse, [(branch, FALSE)])
        return [statement(probe.on(none(node))), node], None if breaks else flow

    def with_(self, node: ast.With | ast.AsyncWith) -> Rewritten:
        for item in node.items:
            item.context_expr = self.value(item.context_expr)
        targets = [item.optional_vars for item in node.items if item.optional_vars]
        probes, flow = self.read_back(targets, header_shape(node), None)
        node.body = probes + self.block(node.body, flow)[0]
        return [node], None

    def try_(self, node: ast.Try, entry: list[Edge]) -> Rewritten:
        node.body, flow = self.block(node.body, entry)
        node.orelse, flow = self.block(node.orelse, flow)
        flows = [self.handler(handler) for handler in node.handlers]
        node.finalbody = self.block(node.finalbody, None)[0]
        is_plain = type(node) is ast.Try and not node.finalbody
        return [node], joined(flow, *flows) if is_plain else None

    def handler(self, node: ast.ExceptHandler) -> Flow:
        code = f"except {shape(node.type)}"
        mark = self.mark(node.lineno, code)
        self.line(node.lineno, node.col_offset, code, [(mark.site, RAN)])
        if node.type:
            node.type = mark.on(node.type)
            probes, flow = self.read_back([load(node.name, node)] if node.name else [], code, None)
        else:
            probes, flow = [statement(mark.plus(node))], [(mark.site, RAN)]
        body, flow = self.block(node.body, flow)
        node.body = probes + body
        return flow

    if sys.version_info >= (3, 10):

        def match(self, node: ast.Match) -> Rewritten:
            mark = self.mark(node.lineno, header_shape(node) + " cases")
            node.subject = mark.on(self.observed_if_new(node.subject))
            unmatched, flows, cases = [(mark.site, RAN)], [], []
            for case in node.cases:
                pattern, is_final = case.pattern, always_matches(case)
                code = f"case {shape(pattern)} {shape(case.guard)}"
                self.line(pattern.lineno, pattern.col_offset, code, unmatched)
                guard = f" if {self.text(case.guard)}" if case.guard else ""
                text = f"case {ast.unparse(pattern)}{guard}"
                probe = self.probe(Action.TEST, self.site("branch", pattern.lineno, text, code))
                at = case.guard or pattern
                if case.guard:
                    case.guard = self.test(case.guard, "condition", pattern)[0]
                names = [load(name, at) for name in captures(pattern)]
                probes, flow = self.read_back(names, code, [(probe.site, TRUE)])
                body, flow = self.block(case.body, flow)
                case.body = [statement(probe.plus(at)), *probes, *body]
                cases.append(case)
                flows.append(flow)
                unmatched = [] if is_final else [(probe.site, FALSE)]
                if not is_final:
                    # A case that never matches counts the misses of the one before it.
                    anything = located(ast.MatchAs(None, None), pattern)
                    nothing: list[ast.stmt] = [located(ast.Pass(), pattern)]
                    cases.append(ast.match_case(anything, probe.minus(pattern), nothing))
            node.cases = cases
            return [node], joined(unmatched, *flows)

    def class_(self, node: ast.ClassDef) -> None:
        with self.within(self.class_scope(node)):
            node.body = self.block(node.body, None)[0]

    def class_scope(self, node: ast.ClassDef) -> Scope:
        qualifier = f"{self.scope.qualifier}{node.name}."
        scope = replace(self.scope, qualifier=qualifier, class_name=node.name, outer_names=set())
        return replace(scope, is_class_body=True, nested=True)

    def function(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
        name = self.scope.qualifier + node.name
        code = fingerprint.of_function(node, self.scope.locals)
        index = self.table.add_function(code.function(name, node.lineno))
        scope = Scope(index, name + ".", self.scope.class_name, locals=code.locals)
        scope.returns_early = returns_early(node)
        choice = self.selection.choice(name)
        scope.yields = [] if choice == SPLIT else None
        with self.within(scope):
            if choice == UNTRACED:
                self.untraced(node)
                return
            names = parameters(node.args)
            site = self.site("function", node.lineno, node.name, "")
            for parameter in names:
                self.site("argument", node.lineno, parameter, parameter)
            probe = self.probe(Action.FUNCTION, site, count=1 + len(names))
            raised = self.ending(Action.RAISE, self.site("raise", node.lineno, node.name, ""))

            docstring = node.body[:1] if is_docstring(node.body[0]) else []
            start = next((inner for inner in node.body if not has_no_effect(inner)), node)
            start = located(ast.Pass(), first_part(start))
            body, flow = self.block(node.body[len(docstring) :], [(site + len(names), RAN)])
            if choice == SPLIT:
                operator = SPLITS | (IS_GENERATOR if scope.yields else 0)
                operator |= IS_ASYNC if isinstance(node, ast.AsyncFunctionDef) else 0
                probe = probe._replace(operator=operator, path=starred_names(node.args).encode())
            if flow != []:
                body.append(self.return_none(node.end_lineno or 0, "the end", nowhere(node)))
            guarded = reraising(body, [statement(raised.plus(node))], node, start)
            if self.scope.returns_early:
                guarded.finalbody = [statement(probe.minus(nowhere(node)))]
                # Or a frame that an exception has left would be at no line.
                guarded = reraising([guarded], [], node, start)
            arguments = located(ast.Tuple([load(each, start) for each in names], ast.Load()), start)
            node.body = [*docstring, statement(probe.on(arguments)), guarded]

    def ending(self, action: Action, site: int) -> Probe:
        operator = int(not self.scope.returns_early)
        if action is Action.RAISE and self.selection.ignores_assertions:
            operator += SKIPS_ASSERTION_ERRORS
        return self.probe(action, site, operator=operator)


def reraising(body: list[ast.stmt], first: list[ast.stmt], at: ast.AST, start: ast.AST) -> ast.Try:
    handler = located(ast.ExceptHandler(None, None, [*first, located(ast.Raise(), at)]), at)
    return located(ast.Try(body, [handler], [], []), start)


def starred_names(arguments: ast.arguments) -> str:
    """The parameters, with dots between them."""
    variadic = ((arguments.vararg, "*"), (arguments.kwarg, "**"))
    stars = {parameter.arg: stars for parameter, stars in variadic if parameter}
    return ".".join(stars.get(name, "") + name for name in parameters(arguments))


def first_part(node: ast.stmt) -> ast.AST:
    """A definition starts at its first decorator."""
    decorators: list[ast.AST] = node.__dict__.get("decorator_list", [])
    return decorators[0] if decorators else node


def returns_early(node: ast.AST, is_guarded: bool = False) -> bool:
    """Whether there is a `return` inside a `with`, or inside a `try` that has a `finally`."""
    if isinstance(node, ast.Return):
        return is_guarded
    fields = node.__dict__
    is_guarded = is_guarded or "items" in fields or bool(fields.get("finalbody"))
    blocks = (fields.get(name, ()) for name in ("body", "orelse", "handlers", "finalbody", "cases"))
    inner = (child for block in blocks for child in block if not isinstance(child, FunctionNode))
    return any(returns_early(child, is_guarded) for child in inner)


def has_no_effect(node: ast.stmt) -> bool:
    return (
        isinstance(node, (ast.Global, ast.Nonlocal))
        or is_docstring(node)
        or (isinstance(node, ast.AnnAssign) and node.value is None)
        or (isinstance(node, ast.ImportFrom) and node.module == "__future__")
    )


def last_comparison(test: ast.expr) -> ast.expr | None:
    if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        return last_comparison(test.operand)
    if isinstance(test, ast.BoolOp):
        return next(filter(None, map(last_comparison, reversed(test.values))), None)
    return test if isinstance(test, ast.Compare) else None


if sys.version_info >= (3, 10):

    def always_matches(case: ast.match_case) -> bool:
        pattern: ast.pattern | None = case.pattern
        while isinstance(pattern, (ast.MatchAs, ast.MatchOr)):
            pattern = pattern.pattern if isinstance(pattern, ast.MatchAs) else pattern.patterns[-1]
        return pattern is None and case.guard is None
