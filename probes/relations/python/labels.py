"""The labels of a graph's nodes, which are the same as for the JVM."""

import ast
import inspect

from sources import Source, last_name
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
