"""What can be learnt about a parameter, and the well-known names that tell it."""

from enum import Enum, auto
from typing import Union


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
