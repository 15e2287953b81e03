"""The control-flow graphs of functions. Their nodes have the same labels as on the JVM."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

from functions import Function
from sources import Source, indices_of, last_name
from vocabulary import words

OPERATORS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "/",
    ast.Mod: "%",
    ast.Pow: "pow",
    ast.MatMult: "dot",
    ast.LShift: "shift",
    ast.RShift: "shift",
    ast.BitAnd: "bit",
    ast.BitOr: "bit",
    ast.BitXor: "bit",
    ast.Invert: "bit",
    ast.USub: "neg",
}
# Where the comparison holds, and where it does not.
COMPARISONS: dict[type, tuple[str, str]] = {
    ast.Eq: ("if==", "if!="),
    ast.NotEq: ("if!=", "if=="),
    ast.Lt: ("if<", "if>="),
    ast.LtE: ("if<=", "if>"),
    ast.Gt: ("if>", "if<="),
    ast.GtE: ("if>=", "if<"),
}
ATTRIBUTES = {"shape": "length", "size": "length", "T": "transpose"}
FUNCTIONS = {
    "length": "len size shape",
    "cast": "float int complex astype float64 float32",
    "new": "zeros ones empty full eye identity zeros_like ones_like empty_like full_like",
    "store": "append",
    "pow": "pow power square",
    "sqrt": "sqrt isqrt cbrt",
    "abs": "abs fabs absolute",
    "min": "min amin nanmin minimum fmin",
    "max": "max amax nanmax maximum fmax",
    "exp": "exp exp2 expm1",
    "log": "log log2 log10 log1p",
    "trig": "sin cos tan asin acos atan atan2 arcsin arccos arctan arctan2 sinh cosh tanh",
    "round": "round around rint floor ceil trunc",
    "sum": "sum fsum nansum",
    "product": "prod nanprod",
    "mean": "mean fmean nanmean average",
    "sort": "sort sorted",
    "reverse": "reverse reversed flip",
    "transpose": "transpose",
    "dot": "dot vdot inner matmul sumprod",
    "copy": "copy deepcopy",
    "call:boolean": "any all isinstance hasattr callable isnan isinf isfinite isclose allclose",
    "call:integer": "index count argmin argmax factorial comb gcd ord",
    "call:array": "range zip enumerate map filter array asarray arange linspace reshape ravel",
}
WELL_KNOWN = {name: label for label, names in FUNCTIONS.items() for name in words(names)}
RETURNED = {
    "float": "call:number",
    "int": "call:integer",
    "bool": "call:boolean",
    "None": "call:void",
    "str": "call:object",
    **dict.fromkeys(words("list List tuple Tuple Sequence ndarray NDArray"), "call:array"),
}


def call_label(source: Source, call: ast.Call) -> str:
    name = last_name(call.func)
    if name == "zip" and len(call.args) == 1 and isinstance(call.args[0], ast.Starred):
        return "transpose"
    if name in WELL_KNOWN:
        return WELL_KNOWN[name]
    if inspect.isclass(source.resolve(call.func)):
        return "new"
    callee = source.callee(call)
    returns = getattr(callee.tree, "returns", None) if callee else None
    if returns is None:
        return "call"
    outermost = ast.unparse(returns).strip("'").partition("[")[0].rpartition(".")[2]
    return RETURNED.get(outermost, "call")


Ends = list[int]  # The nodes from which control goes on. None are left in unreachable code.
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
DISPLAYS = (ast.List, ast.Tuple, ast.Set, ast.Dict, ast.JoinedStr, ast.Lambda)


@dataclass
class Loop:
    breaks: Ends = field(default_factory=list)
    continues: Ends = field(default_factory=list)


class ExpressionGraph:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.labels = ["start"]
        self.edges: set[tuple[int, int]] = set()
        self.ends: Ends = [0]
        self.callees: list[Source] = []

    def add(self, label: str) -> None:
        if self.ends:
            node = len(self.labels)
            self.labels.append(label)
            self.edges.update((end, node) for end in self.ends)
            self.ends = [node]

    def leave(self, label: str) -> Ends:
        """Adds a jump, and gives it to be joined to where it leads."""
        self.add(label)
        jump, self.ends = self.ends, []
        return jump

    def go_back(self, head: int) -> None:
        self.edges.update((jump, head) for jump in self.leave("goto"))

    def values(self, nodes: Iterable[ast.AST | None]) -> None:
        for node in nodes:
            if node:
                self.value(node)

    def value(self, node: ast.AST) -> None:
        if isinstance(node, ast.Call):
            self.call(node)
        elif isinstance(node, ast.Attribute):
            if not isinstance(self.source.resolve(node.value), ModuleType):
                self.value(node.value)
                self.add(ATTRIBUTES.get(node.attr, "get"))
        elif isinstance(node, ast.Subscript):
            self.subscript(node, "load")
        elif isinstance(node, ast.BinOp):
            is_filled = isinstance(node.left, ast.List) and isinstance(node.op, ast.Mult)
            self.values([node.left, node.right][is_filled:])
            self.add("new" if is_filled else OPERATORS[type(node.op)])
        elif isinstance(node, ast.UnaryOp) and type(node.op) in OPERATORS:
            if not isinstance(node.operand, ast.Constant):
                self.value(node.operand)
                self.add(OPERATORS[type(node.op)])
        elif isinstance(node, ast.BoolOp):
            is_and = isinstance(node.op, ast.And)
            decided = [end for part in node.values[:-1] for end in self.branch(part, is_and)]
            self.value(node.values[-1])
            self.ends = self.ends + decided
        elif isinstance(node, ast.Compare) or is_negation(node):
            otherwise = self.branch(node)
            self.ends = self.ends + otherwise
        elif isinstance(node, ast.IfExp):
            otherwise = self.branch(node.test)
            self.value(node.body)
            done, self.ends = self.leave("goto"), otherwise
            self.value(node.orelse)
            self.ends = self.ends + done
        elif isinstance(node, ast.NamedExpr):
            self.assign(node.target, node.value)
        elif isinstance(node, COMPREHENSIONS):
            if not isinstance(node, ast.GeneratorExp):
                self.add("new")
            self.comprehension(node, node.generators)
        else:
            if not isinstance(node, ast.Lambda):
                self.values(ast.iter_child_nodes(node))
            if isinstance(node, DISPLAYS):
                self.add("new")
            elif isinstance(node, (ast.Yield, ast.YieldFrom)):
                self.add("store")

    def call(self, node: ast.Call, unknown: str = "call") -> None:
        self.value(node.func.value if isinstance(node.func, ast.Attribute) else node.func)
        self.values([*node.args, *node.keywords])
        callee = self.source.callee(node)
        if callee and self.ends:
            self.callees.append(callee)
        label = call_label(self.source, node)
        self.add(unknown if label == "call" else label)

    def subscript(self, node: ast.Subscript, label: str) -> None:
        self.value(node.value)
        if isinstance(node.value, ast.Attribute) and node.value.attr == "shape":
            return
        # `a[i, j]` is lowered as `a[i][j]`.
        *outer, last = indices_of(node)
        for index in outer:
            self.value(index)
            self.add("load")
        self.value(last)
        self.add("reverse" if label == "load" and is_reversal(last) else label)

    def assign(self, target: ast.expr, value: ast.expr) -> None:
        before = len(self.labels)
        self.value(value)
        self.store(target, is_copy=len(self.labels) == before or len(self.ends) > 1)

    def store(self, target: ast.expr, is_copy: bool = False) -> None:
        if isinstance(target, ast.Subscript):
            self.subscript(target, "store")
        elif isinstance(target, ast.Attribute):
            self.value(target.value)
            self.add("put")
        elif isinstance(target, (ast.Tuple, ast.List)):
            for part in target.elts:
                self.add("load")
                self.store(part)
        elif is_copy:
            self.add("=")

    def branch(self, test: ast.AST, wanted: bool = True) -> Ends:
        """Goes on where `test` comes out as `wanted`, and gives the ends where it does not."""
        if isinstance(test, ast.UnaryOp) and is_negation(test):
            return self.branch(test.operand, not wanted)
        if isinstance(test, ast.Constant):
            if bool(test.value) == wanted:
                return []
            otherwise, self.ends = self.ends, []
            return otherwise
        if isinstance(test, ast.BoolOp):
            return self.short_circuit(test.values, isinstance(test.op, ast.And), wanted)
        if isinstance(test, ast.Compare) and len(test.ops) > 1:
            # A middle operand is evaluated once.
            lefts = [test.left, *(ast.Name("kept") for _ in test.ops)]
            links = zip(lefts, test.ops, test.comparators)
            return self.short_circuit(
                [ast.Compare(a, [op], [b]) for a, op, b in links], True, wanted
            )
        label = "if"
        if isinstance(test, ast.Compare):
            self.values([test.left, *test.comparators])
            if isinstance(test.ops[0], (ast.In, ast.NotIn)):
                self.add("call:boolean")
            label = COMPARISONS.get(type(test.ops[0]), ("if", "if"))[not wanted]
        elif isinstance(test, ast.Call) and last_name(test.func) == "isinstance":
            self.values(test.args[:1])
        else:
            self.value(test)
        self.add(label)
        return self.ends

    def short_circuit(self, parts: list[ast.expr], is_and: bool, wanted: bool) -> Ends:
        decided = [end for part in parts[:-1] for end in self.branch(part, is_and)]
        otherwise = self.branch(parts[-1], wanted)
        if is_and == wanted:
            return otherwise + decided
        self.ends = self.ends + decided
        return otherwise

    @contextmanager
    def iteration(self, target: ast.expr, iterable: ast.expr) -> Iterator[Loop]:
        """Java's `for (i = 0; i < a.length; i++)`, around the nodes that are added within."""
        name = last_name(iterable.func) if isinstance(iterable, ast.Call) else ""
        arguments: list[ast.expr] = getattr(iterable, "args", []) if name else []
        if name == "range" and arguments:
            start, stop, *step = arguments if len(arguments) > 1 else [ast.Constant(0), *arguments]
            self.assign(ast.Name("counter"), start)
            head = len(self.labels)
            self.value(stop)
            self.add("if>" if step and isinstance(step[0], ast.UnaryOp) else "if<")
            exhausted = self.ends
        else:
            is_spread = any(isinstance(each, ast.Starred) for each in arguments)
            is_parallel = name in ("zip", "enumerate") and not is_spread
            sequences = (
                arguments[: 1 if name == "enumerate" else None] if is_parallel else [iterable]
            )
            self.values(sequences)
            self.add("=")
            head = len(self.labels)
            self.add("length")
            self.add("if<")
            exhausted = self.ends
            for _ in sequences:
                self.add("load")
            if not is_parallel:
                self.store(target)
        loop = Loop()
        yield loop
        self.ends = self.ends + loop.continues
        self.add("+")
        self.go_back(head)
        self.ends = exhausted

    def comprehension(self, node: ast.expr, loops: list[ast.comprehension]) -> None:
        if not loops:
            self.values(getattr(node, part, None) for part in ("elt", "key", "value"))
            if not isinstance(node, ast.GeneratorExp):
                self.add("store")
            return
        with self.iteration(loops[0].target, loops[0].iter) as loop:
            for condition in loops[0].ifs:
                loop.continues += self.branch(condition)
            self.comprehension(node, loops[1:])


def is_negation(node: ast.AST) -> bool:
    return isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not)


def is_reversal(index: ast.expr) -> bool:
    return isinstance(index, ast.Slice) and ast.unparse(index) == "::-1"


class FunctionGraph(ExpressionGraph, ast.NodeVisitor):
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


DEEPEST_CALL = 3


def graphs_of(functions: list[Function]) -> list[dict[str, Any]]:
    graphs: dict[str, dict[str, Any]] = {}
    level = [(each.source, each.name) for each in functions if each.source]
    for _ in range(DEEPEST_CALL + 1):
        callees = []
        for source, name in level:
            if source.key not in graphs:
                flow = FunctionGraph(source)
                flow.function()
                callees += flow.callees
                graphs[source.key] = {
                    "key": source.key,
                    "name": name,
                    "labels": flow.labels,
                    "edges": sorted(flow.edges),
                    "calls": list(dict.fromkeys(callee.key for callee in flow.callees)),
                }
        level = [(callee, callee.name) for callee in callees]
    for graph in graphs.values():
        graph["calls"] = [key for key in graph["calls"] if key in graphs]
    return list(graphs.values())
