"""Puts probes into expressions. Each part is still evaluated, and asked its truth, as often."""

from __future__ import annotations

import ast
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Union

from rewriter.mutation import CONDITION, Mutator, Op
from rewriter.placeholders import COMPARISONS, DIVISIONS, Action, Probe, load, none
from rewriter.sites import SiteTable
from rewriter.syntax import is_literal, leaf_targets, located, shape

Comprehension = Union[ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp]
LEAVES = (ast.Constant, ast.expr_context, ast.operator, ast.unaryop, ast.cmpop)


@dataclass
class Scope:
    function: int = 0
    qualifier: str = ""
    class_name: str = ""
    # A class's namespace may be a mapping of the program's, so its names are never read back.
    is_class_body: bool = False
    # It may run in a frame other than the function's.
    nested: bool = False
    # Before 3.12, nodes inside an f-string have positions that do not match the source.
    in_f_string: bool = False
    # A `finally` or a `with` may still run after a `return`, so that is not yet the call's end.
    returns_early: bool = False
    # None unless the function's outermost calls become runs.
    yields: list[ast.expr] | None = None
    outer_names: set[str] = field(default_factory=set)
    # The variables of the function, and of those around it.
    locals: frozenset[str] = frozenset()


class ExpressionRewriter:
    def __init__(self, table: SiteTable, mutator: Mutator) -> None:
        self.table = table
        self.mutator = mutator
        self.scope = Scope()
        self.uses: list[str] = []
        # Whether the statement at hand may pause a call that becomes a run.
        self.pauses = False

    @contextmanager
    def within(self, scope: Scope) -> Iterator[None]:
        outer, self.scope = self.scope, scope
        yield
        self.scope = outer

    def text(self, node: ast.expr | ast.stmt) -> str:
        return self.table.text(node, not self.scope.in_f_string)

    def mutated(self, op: Op, node: ast.expr | ast.AugAssign) -> Op:
        """The operator to compile. Ask once the node's own sites have their text."""
        suffix = "=" if isinstance(node, ast.AugAssign) else ""
        return self.mutator.replaced(op, suffix, self.scope.function, node.lineno, self.start(node))

    def is_negated(self, node: ast.expr) -> bool:
        return self.mutator.is_chosen(CONDITION, self.scope.function, node.lineno, self.start(node))

    def start(self, node: ast.expr | ast.stmt) -> str:
        """Its first line. Unparsing each part of a long expression would take quadratic time."""
        if node.lineno == node.end_lineno or self.scope.in_f_string:
            return self.text(node)
        return self.table.rest_of_line(node.lineno, node.col_offset) + " …"

    def site(self, kind: str, line: int, text: str, code: str) -> int:
        site = self.table.add(kind, self.scope.function, line, text, code)
        # Classes may change places, and the sites around them must keep theirs.
        self.table.sites[site].anchor = int(self.scope.is_class_body)
        return site

    def site_for(self, kind: str, node: ast.expr, code: str = "") -> int:
        site = self.site(kind, node.lineno, self.text(node), code or shape(node))
        self.table.sites[site].literal = is_literal(node)
        return site

    def probe(
        self, action: Action, site: int, count: int = 1, operator: int = 0, path: str = ""
    ) -> Probe:
        scope = self.scope
        return Probe(scope.function, action, operator, scope.nested, site, count, path.encode())

    def variable_kind(self, name: str) -> str:
        return "global" if self.scope.function == 0 or name in self.scope.outer_names else "local"

    def observed(self, site: int, node: ast.expr) -> ast.expr:
        """The expression, with its value going to `site`."""
        return self.probe(Action.VALUE, site).on(self.value(node, is_observed=True), node)

    def observed_if_new(self, node: ast.expr) -> ast.expr:
        """Probes a value, unless it is a literal or was probed when its variable was assigned."""
        if isinstance(node, ast.Name) or is_literal(node):
            return self.value(node)
        return self.observed(self.site_for("expression", node), node)

    def value(self, node: ast.expr, is_observed: bool = False) -> ast.expr:
        """An expression whose value is used. `is_observed` when the caller probes that value."""
        if isinstance(node, ast.Name):
            if isinstance(node.ctx, ast.Load):
                self.uses.append(node.id)
        elif isinstance(node, ast.Attribute):
            if isinstance(node.value, ast.Name) and isinstance(node.ctx, ast.Load):
                self.uses.append(f"{node.value.id}.{node.attr}")
            node.value = self.value(node.value)
        elif is_literal(node):
            pass
        elif isinstance(node, ast.BinOp):
            return self.operation(node, is_observed)
        elif isinstance(node, ast.Compare):
            return self.comparison(node, "condition", None)[0]
        elif isinstance(node, ast.BoolOp):
            node.op = self.mutated(node.op, node)
            node.values = [self.operand(operand) for operand in node.values]
        elif isinstance(node, ast.IfExp):
            node.test = self.branch(node.test, node)[0]
            node.body = self.value(node.body, is_observed)
            node.orelse = self.value(node.orelse, is_observed)
        elif isinstance(node, ast.NamedExpr):
            name = node.target.id
            site = self.site(self.variable_kind(name), node.lineno, name, shape(node))
            node.value = self.observed(site, node.value)
        elif isinstance(node, (ast.Yield, ast.YieldFrom)):
            return self.yield_(node)
        elif isinstance(node, ast.Lambda):
            uses, self.uses = self.uses, []
            with self.within(replace(self.scope, nested=True)):
                node.body = self.observed(self.site_for("expression", node.body), node.body)
            self.uses = uses
        elif isinstance(node, (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)):
            self.comprehension(node)
        elif isinstance(node, ast.JoinedStr) and sys.version_info < (3, 12):
            with self.within(replace(self.scope, in_f_string=True)):
                self.children(node)
        else:
            self.children(node)
        return node

    def yield_(self, node: ast.Yield | ast.YieldFrom) -> ast.expr:
        if isinstance(node, ast.Yield) and node.value:
            node.value = self.observed(self.site_for("yield", node.value), node.value)
        else:
            self.children(node)
        if self.scope.yields is None or self.scope.nested:
            return node
        self.scope.yields.append(node)
        self.pauses = True
        action = Action.PAUSE if isinstance(node, ast.Yield) else Action.DELEGATE
        node.value = self.probe(action, 0).on(node.value or none(node), node)
        return self.probe(Action.RESUME, 0).on(node)

    def children(self, node: ast.AST) -> None:
        fields = node.__dict__
        for name in node._fields:
            child = fields.get(name)
            if isinstance(child, list):
                child[:] = [self.child(item) for item in child]
            elif child is not None:
                fields[name] = self.child(child)

    def child(self, node: object) -> object:
        if isinstance(node, ast.AST) and not isinstance(node, LEAVES):
            if isinstance(node, ast.expr):
                return self.value(node)
            self.children(node)
        return node

    def operation(self, node: ast.BinOp, is_observed: bool) -> ast.expr:
        is_formatting = isinstance(node.left, ast.Constant) and isinstance(node.left.value, str)
        if isinstance(node.op, DIVISIONS) and not is_formatting:
            return self.pair(node, node.right, "division", Action.DIVIDE)[0]
        if not is_observed:
            return self.observed(self.site_for("expression", node), node)
        if not is_formatting:
            node.op = self.mutated(node.op, node)
        node.left, node.right = self.value(node.left), self.value(node.right)
        return node

    def pair(
        self, node: ast.BinOp | ast.Compare, right: ast.expr, kind: str, action: Action
    ) -> tuple[ast.expr, int]:
        """An operation that the probe carries out itself, and the site of its result."""
        first = self.site_for("left", node.left, shape(node))
        second = self.site_for("right", right, shape(node))
        whole = self.site_for(kind, node)
        self.table.sites[first].parent = self.table.sites[second].parent = whole
        if isinstance(node, ast.BinOp):
            operator = (*DIVISIONS, ast.Mult).index(type(self.mutated(node.op, node)))
        else:
            operator = COMPARISONS.index(type(self.mutated(node.ops[0], node)))
        probe = self.probe(action, first, count=3, operator=operator)
        left, right = self.value(node.left, is_observed=True), self.value(right, is_observed=True)
        return probe.between(left, right, node), whole

    def comparison(
        self, node: ast.Compare, kind: str, tested_in: ast.AST | None
    ) -> tuple[ast.expr, int]:
        operator, right = node.ops[0], node.comparators[0]
        is_simple = len(node.ops) == 1 and isinstance(operator, COMPARISONS)
        if is_simple and not (is_literal(node.left) and is_literal(right)):
            if isinstance(operator, (ast.In, ast.NotIn)):
                right = frozen(right)
            action = Action.COMPARE_AS_TEST if tested_in else Action.COMPARE
            return self.pair(node, right, kind, action)
        site = self.site_for(kind, node)
        node.ops = [self.mutated(op, node) for op in node.ops]
        visit = self.observed_if_new if len(node.ops) > 1 else self.value
        node.left = visit(node.left)
        node.comparators = [visit(operand) for operand in node.comparators]
        if not tested_in:
            return self.probe(Action.OPERAND, site).on(node), site
        # Still a test, or a chain would ask a false link for its truth a second time.
        probe = self.probe(Action.TEST, site)
        return located(ast.IfExp(node, probe.plus(node), probe.minus(node)), node), site

    def operand(self, node: ast.expr) -> ast.expr:
        """An operand of an `and` or `or` whose value is used."""
        # Around these, a probe would stop the compiler from skipping a second test of one value.
        if isinstance(node, (ast.BoolOp, ast.IfExp, ast.Compare)) or is_literal(node):
            return self.value(node)
        probe = self.probe(Action.OPERAND, self.site_for("condition", node))
        return probe.on(self.value(node), node)

    def branch(self, node: ast.expr, owner: ast.AST) -> tuple[ast.expr, int]:
        """The test of an `if` or the like, and the site that counts which way it went."""
        return self.test(node, "branch", owner)

    def test(self, node: ast.expr, kind: str, owner: ast.AST) -> tuple[ast.expr, int]:
        if isinstance(node, ast.Compare):
            return self.comparison(node, kind, owner)
        site = self.site_for(kind, node)
        # Where an error in `__bool__` is reported.
        at = node if sys.version_info >= (3, 12) else owner
        is_negated = not isinstance(node, ast.BoolOp) and self.is_negated(node)
        tested = self.parts_of_test(node, owner)
        if is_negated:
            tested = located(ast.UnaryOp(ast.Not(), tested), node)
        return self.probe(Action.TEST, site).on(tested, at), site

    def parts_of_test(self, node: ast.expr, owner: ast.AST) -> ast.expr:
        def part(operand: ast.expr) -> ast.expr:
            return operand if is_literal(operand) else self.test(operand, "condition", owner)[0]

        if isinstance(node, ast.BoolOp):
            node.op = self.mutated(node.op, node)
            node.values = [part(operand) for operand in node.values]
        elif isinstance(node, ast.IfExp):
            node.test = self.branch(node.test, owner)[0]
            node.body, node.orelse = part(node.body), part(node.orelse)
        elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            is_compound = isinstance(node.operand, (ast.BoolOp, ast.IfExp, ast.Compare))
            node.operand = part(node.operand) if is_compound else self.value(node.operand)
            return located(node, node.operand if sys.version_info >= (3, 12) else owner)
        else:
            return self.value(node)
        return node

    def comprehension(self, node: Comprehension) -> None:
        first = node.generators[0]
        first.iter = self.observed_if_new(first.iter)
        with self.within(replace(self.scope, nested=True)):
            for clause in node.generators:
                if clause is not first:
                    clause.iter = self.observed_if_new(clause.iter)
                names = [leaf for leaf in leaf_targets(clause.target) if isinstance(leaf, ast.Name)]
                filters = [self.as_filter(name, node) for name in names]
                clause.ifs = filters + [self.branch(test, node)[0] for test in clause.ifs]
            if isinstance(node, ast.DictComp):
                node.key = self.value(node.key)
                # `{**each for each in …}` has a key alone.
                node.value = node.value and self.value(node.value)
            else:
                node.elt = self.value(node.elt)

    def as_filter(self, name: ast.Name, comprehension: Comprehension) -> ast.expr:
        site = self.site("expression", name.lineno, name.id, name.id + shape(comprehension))
        return self.probe(Action.VALUE_AS_FILTER, site).on(load(name.id, name))


def frozen(container: ast.expr) -> ast.expr:
    """What the compiler makes of a display of constants after `in`: it is built only once."""
    if not isinstance(container, (ast.List, ast.Set)):
        return container
    items = [item.value for item in container.elts if isinstance(item, ast.Constant)]
    if len(items) < len(container.elts):
        return container
    constant = located(ast.Constant(None), container)
    constant.__dict__["value"] = (frozenset if isinstance(container, ast.Set) else tuple)(items)
    return constant
