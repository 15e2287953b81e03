"""Weighs a parameter's uses and its name into what it probably is."""

from __future__ import annotations

import re
from dataclasses import dataclass

import vocabulary as known
from library import uses_numpy
from sources import Source
from vocabulary import Fact, Use

NUMERIC = {Use.ARITHMETIC, Use.SCALAR, Use.INTEGER}
RANKS_AFTER = {0: (0, 1, 2), 1: (1, 2, 0), 2: (2, 1, 0)}


@dataclass(frozen=True)
class Guess:
    ranks: tuple[int, ...]
    element: str
    ndarray: bool
    attributes: frozenset[str]  # Those that no number, text, list or array has.
    is_peer: bool  # In a method, it is probably of the same class as `self`.
    obstacle: str | None

    def elements(self, rank: int, declared: set[str | None]) -> list[str]:
        """In order, out of those `declared`, where None leaves the choice open."""
        likeliest = [self.element] if rank == self.ranks[0] else []
        usual = ["number", "integer"] if rank < 2 or likeliest else ["number"]
        options = {*declared, *likeliest, *usual} if None in declared else declared
        order = dict.fromkeys([*likeliest, "number", "integer", "boolean", "text"])
        return [element for element in order if element in options]


def guess(
    name: str, position: int, facts: set[Fact], source: Source | None, class_name: str = ""
) -> Guess:
    own = {use for use, depth in facts if depth == 0}
    words = words_in(name)
    named = rank_by_name(name, words)
    if named is None and position == 0 and source:
        named = rank_by_subject(source.function.__name__)
    rank = rank_by_use(name, position, facts, named)
    if rank != 0 and named != 0:
        rank = rank_by_subject(class_name) or rank
    if rank is None:
        rank = (
            int(position == 0 or bool(re.fullmatch(r"[ybv]|[a-z]2", name)))
            if named is None
            else named
        )
    attributes = frozenset(use for use in own if isinstance(use, str))
    return Guess(
        ranks=RANKS_AFTER[rank],
        element=element_of(words, facts, rank),
        ndarray=Use.NUMPY in own or bool(source and Use.LIST not in own and uses_numpy(source)),
        attributes=attributes,
        is_peer=Use.PEER in own or (name == "other" and not own & NUMERIC),
        obstacle=obstacle_of(words, own),
    )


def words_in(name: str) -> set[str]:
    return set(re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()))


def rank_by_subject(name: str) -> int | None:
    """What the name of a function or class says about its first parameter."""
    words = words_in(name)
    if words & known.MATRIX_SUBJECTS:
        return 2
    return 1 if "vector" in words else None


def rank_by_name(name: str, words: set[str]) -> int | None:
    if words & {"n", "num", "size", "count", "index", "length"}:  # As in `n_rows`.
        return 0
    if words & known.MATRIX_NAMES or re.fullmatch(r"[ABCMX][AB\d]?|m\d", name):
        return 2
    if words & (known.VECTOR_NAMES | known.CONTAINER_NAMES):
        return 1
    if words & (known.INTEGER_NAMES | known.NUMBER_NAMES | known.TEXT_NAMES):
        return 0
    return 1 if re.search(r"[^sui]s$", name) else None


def rank_by_use(name: str, position: int, facts: set[Fact], named: int | None) -> int | None:
    own = {use for use, depth in facts if depth == 0}
    items = {use for use, depth in facts if depth == 1}
    if Use.TEXT in own or (Use.TEXT in items and not items & NUMERIC and named != 1):
        return 0
    if items & {Use.CONTAINER, Use.MATRIX} and Use.TEXT not in items:
        return 2
    if Use.MATRIX in own:
        is_vector = name in known.VECTOR_NAMES or re.fullmatch(r"[uvwxy]\d?", name)
        return 1 if is_vector else 2
    if Use.CONTAINER in own:
        if name in known.TEXT_NAMES and not items & NUMERIC:
            return 0
        is_matrix = named == 2 or name == "m"
        return 2 if is_matrix and not items & NUMERIC else 1
    if own & {Use.SCALAR, Use.INTEGER} and not (named and Use.ELEMENTWISE in own):
        return 0
    if Use.ELEMENTWISE in own:
        return 1 if named is None else named
    if Use.ARITHMETIC in own:
        return named or 0
    if name == "m" and position == 0:
        return 2
    return 0 if own == {Use.TRUTH} and not named else None


def element_of(words: set[str], facts: set[Fact], rank: int) -> str:
    uses = {use for use, depth in facts if depth == rank}
    if Use.TEXT in uses or (rank == 0 and (Use.TEXT, 1) in facts):
        return "text"
    if Use.INTEGER in uses or (rank == 0 and words & known.INTEGER_NAMES):
        return "integer"
    if rank == 0 and words & known.TEXT_NAMES and not uses & NUMERIC:
        return "text"
    return "boolean" if rank == 0 and uses == {Use.TRUTH} else "number"


def obstacle_of(words: set[str], uses: set[Use | str]) -> str | None:
    if uses & (NUMERIC | {Use.MATRIX, Use.NUMPY}):
        return None
    if Use.MAPPING in uses and Use.LIST not in uses and not words & known.CONTAINER_NAMES:
        return "it takes a dictionary"
    if Use.CONTAINER in uses:
        return None
    if Use.CALLED in uses or words & known.FUNCTION_NAMES:
        return "it takes a function"
    if Use.MAPPING in uses:
        return "it takes a dictionary"
    return "it takes an object" if any(isinstance(use, str) for use in uses) else None
