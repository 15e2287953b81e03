"""What can be learnt about a parameter, and the well-known names and calls that tell it."""

from __future__ import annotations

import ast
import functools
import inspect
from collections.abc import Iterator
from enum import Enum, auto
from typing import Union

from sources import Source, last_name, module_of, top_package


class Use(Enum):
    CONTAINER = auto()
    MATRIX = auto()  # As linear algebra has it, where a vector may do too.
    ELEMENTWISE = auto()  # Part of a formula that may be about whole arrays.
    ARITHMETIC = auto()
    SCALAR = auto()
    INTEGER = auto()
    TEXT = auto()
    TRUTH = auto()
    NUMPY = auto()
    LIST = auto()
    CALLED = auto()
    MAPPING = auto()
    PEER = auto()  # Tested for being of the method's own class.


# A use or an attribute's name, and how deep: 0 is the parameter, 1 its items, 2 theirs.
Fact = tuple[Union[Use, str], int]


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


KEEPS_SHAPE = words("""
    list tuple sorted reversed set frozenset iter copy deepcopy deque array asarray asanyarray
    ascontiguousarray asarray_chkfinite atleast_1d atleast_2d astype tolist abs
""")
TAKES_NUMBERS = words("sum fsum prod mean fmean median stdev pstdev variance pvariance")
TAKES_CONTAINER = words("""
    len list tuple sorted reversed set frozenset iter enumerate zip any all next deque Counter
    accumulate chain islice cycle tee groupby pairwise permutations combinations zip_longest
    heapify heappush heappop bisect bisect_left bisect_right insort shuffle choice sample
    join extend
""")
TAKES_FUNCTION_FIRST = words("map filter reduce starmap takewhile dropwhile filterfalse")
TAKES_INTEGERS = words("range chr bin hex oct factorial comb perm gcd lcm isqrt randrange randint")

NUMPY_TAKES_SIZE = words("zeros ones empty full eye identity rand randn")
NUMPY_TAKES_SCALARS = words("linspace logspace arange")
NUMPY_TAKES_MATRIX = words("""
    det slogdet inv pinv eig eigh eigvals eigvalsh svd svdvals qr lu cholesky solve lstsq expm cond
    matrix_rank matrix_power trace transpose diagonal triu tril fliplr flipud rot90 atleast_2d
    fill_diagonal matrix
""")
NUMPY_TAKES_TWO = words("""
    dot vdot inner outer cross kron convolve correlate corrcoef cov solve lstsq polyfit interp
    allclose array_equal intersect1d union1d setdiff1d
""")
NUMPY_ELEMENTWISE = words("""
    exp expm1 log log2 log10 log1p sqrt square power abs absolute sign sin cos tan tanh sinh cosh
    arcsin arccos arctan arctan2 hypot floor ceil round maximum minimum clip where isnan isfinite
    add subtract multiply divide radians degrees
""")

ARRAY_ATTRIBUTES = words("""
    shape ndim size dtype sum mean std var min max argmin argmax argsort cumsum cumprod prod dot
    reshape ravel flatten flat astype tolist clip any all nonzero squeeze fill
""")
MATRIX_ATTRIBUTES = words("T transpose trace diagonal")
LIST_ATTRIBUTES = words("append extend insert pop remove reverse index count")
CONTAINER_ATTRIBUTES = words("sort copy clear")
MAPPING_ATTRIBUTES = words("items keys values get setdefault")

MATRIX_NAMES = words("""
    matrix matrices mat mtx grid table rows board image img points adjacency iterables lists vectors
""")
MATRIX_SUBJECTS = words("matrix matmul det determinant trace transpose cholesky svd eig eigh lu qr")
VECTOR_NAMES = words("""
    xs ys zs vec vector seq sequence lst list nums numbers values vals iterable items series signal
    samples sample weights coefficients coeffs row column
""")
CONTAINER_NAMES = words("arr array ary data collection observed expected actual predicted pred")
INTEGER_NAMES = words("""
    n m i j index idx size count window width length lag order degree period axis steps depth num
    ddof digits bins dim seed
""")
NUMBER_NAMES = words("""
    k c t alpha beta gamma lam mu sigma eps epsilon tol tolerance factor scalar scale rate value
    val number threshold target lo hi low high lower upper offset shift exponent power dt step
""")
TEXT_NAMES = words("text string word sentence name path filename prefix suffix sep label message")
FUNCTION_NAMES = words("func function fn fun callback predicate")


# An argument, its use, and how far below the argument that is: 1 for its items.
Uses = Iterator[tuple[ast.expr, Use, int]]


def library_of(source: Source, function: ast.expr) -> str:
    """The top-level package that `np.linalg.det` or `sqrt` comes from."""
    while isinstance(function, ast.Attribute):
        function = function.value
    if last_name(function) == "np":  # It may be imported inside the function.
        return "numpy"
    value = source.resolve(function)
    if type(value).__name__ == "ufunc":
        return "numpy"
    return top_package(value.__name__ if inspect.ismodule(value) else module_of(value))


def is_numpy(source: Source, function: ast.expr) -> bool:
    library = library_of(source, function)
    return library == "numpy" or (library == "scipy" and top_package(source.module) != "scipy")


@functools.cache
def uses_numpy(source: Source) -> bool:
    calls = (node for node in ast.walk(source.tree) if isinstance(node, ast.Call))
    return any(is_numpy(source, call.func) for call in calls)


def uses_in_call(source: Source, call: ast.Call) -> Uses:
    name, arguments = last_name(call.func), call.args
    if not arguments:
        return
    if is_numpy(source, call.func):
        yield from numpy_uses(name, call)
    elif name == "isinstance":
        if source.owner and source.resolve(arguments[-1]) is source.owner:
            yield arguments[0], Use.PEER, 0
    elif name == "zip" and isinstance(arguments[0], ast.Starred):
        yield arguments[0].value, Use.CONTAINER, 1
    elif name in TAKES_NUMBERS or (name in ("min", "max") and len(arguments) == 1):
        yield arguments[0], Use.CONTAINER, 0
        yield arguments[0], Use.ARITHMETIC, 1
    elif name in TAKES_FUNCTION_FIRST and len(arguments) > 1:
        yield arguments[0], Use.CALLED, 0
        yield arguments[1], Use.CONTAINER, 0
        if last_name(arguments[0]) in TAKES_NUMBERS | TAKES_CONTAINER:
            yield arguments[1], Use.CONTAINER, 1
    elif name in ("zip", "zip_longest", "chain", "dot", "dist", "sumprod"):
        yield from ((each, Use.CONTAINER, 0) for each in arguments)
    elif name in TAKES_CONTAINER:
        yield arguments[0], Use.CONTAINER, 0
        if name in ("islice", "combinations", "permutations", "sample", "tee"):
            yield from ((each, Use.INTEGER, 0) for each in arguments[1:])
    elif name in TAKES_INTEGERS:
        yield from ((each, Use.INTEGER, 0) for each in arguments)
    elif name in ("float", "int", "round") or library_of(source, call.func) in ("math", "cmath"):
        yield from ((each, Use.SCALAR, 0) for each in arguments)
    elif name in ("min", "max", "abs", "pow", "divmod", "append"):
        yield from ((each, Use.ARITHMETIC, 0) for each in arguments)
    elif name in ("ord", "open"):
        yield arguments[0], Use.TEXT, 0


def numpy_uses(name: str, call: ast.Call) -> Uses:
    first, *rest = call.args
    if name in NUMPY_TAKES_SIZE:
        yield from ((size, Use.INTEGER, 0) for size in getattr(first, "elts", [first]))
    elif name in NUMPY_TAKES_SCALARS:
        yield from ((each, Use.SCALAR, 0) for each in call.args)
    elif name in NUMPY_ELEMENTWISE:
        yield first, Use.ELEMENTWISE, 0
    elif name == "matmul":
        yield from ((each, Use.MATRIX, 0) for each in call.args)
    elif name.endswith(("stack", "concatenate")):
        yield from ((each, Use.CONTAINER, 0) for each in getattr(first, "elts", [first]))
    else:
        yield first, Use.CONTAINER, 0
        if name in NUMPY_TAKES_MATRIX or has_axis(call):
            yield first, Use.MATRIX, 0
        if name in NUMPY_TAKES_TWO and rest:
            yield rest[0], Use.CONTAINER, 0


def has_axis(call: ast.Call) -> bool:
    axes = [each.value for each in call.keywords if each.arg == "axis"]
    return any(isinstance(axis, ast.Constant) and axis.value in (0, 1) for axis in axes)
