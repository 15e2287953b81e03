"""An input as one row of a table, for a peer that cannot see inside the program.

JSON is flattened by path. Nothing here knows a subject.
"""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterator

Row = dict[str, bool | float]

POSITIONS = 6  # of a list's items and a text's words, each of which is also a field of its own
NUMBER = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?|\d+")
TOKEN = re.compile(r"\w+|[^\w\s]+")


def leaves(path: str, value: object) -> Iterator[tuple[str, float | str]]:
    """Yield each value with its path. All the items of a list share the path `[*]`."""
    if isinstance(value, dict):
        yield f"{path}.length", float(len(value))
        for key, member in value.items():
            yield f"{path}.keys", str(key)
            yield from leaves(f"{path}.{key}", member)
    elif isinstance(value, list):
        yield f"{path}.length", float(len(value))
        yield f"{path}.distinct", float(len(set(map(repr, value))))
        for position, item in enumerate(value):
            yield from leaves(f"{path}[*]", item)
            if position < POSITIONS and not isinstance(item, dict | list):
                yield from leaves(f"{path}[{position}]", item)
    elif isinstance(value, str):
        yield path, value
        yield from parts_of_text(path, value)
    elif isinstance(value, bool) or value is None:
        yield path, json.dumps(value)
    elif isinstance(value, int | float) and abs(value) < math.inf:
        yield path, float(value)


def parts_of_text(path: str, text: str) -> Iterator[tuple[str, float | str]]:
    words = text.split()
    yield f"{path}.length", float(len(text))
    yield f"{path}.lines", float(len(text.splitlines()))
    yield f"{path}.word_count", float(len(words))
    yield f"{path}.first", text[:1]
    yield f"{path}.last", text[-1:]
    yield from ((f"{path}.characters", character) for character in text)
    yield from ((f"{path}.tokens", token) for token in (*TOKEN.findall(text), *words))
    yield from ((f"{path}.numbers", float(number)) for number in NUMBER.findall(text))
    for position, word in enumerate(words[:POSITIONS]):
        yield f"{path}.word[{position}]", float(word) if NUMBER.fullmatch(word) else word


def row(text: str) -> Row:
    """Numbers give their least, greatest and sum at each path, and other values their presence."""
    try:
        document = json.loads(text)
    except ValueError:
        document = text.removesuffix("\n")
    fields: Row = {"size": float(len(text))}
    numbers = defaultdict(list)
    for path, value in leaves("input", document):
        if isinstance(value, float):
            numbers[path].append(value)
        else:
            fields[f"{path} has {value!r}"] = True
    for path, values in numbers.items():
        fields |= {f"min({path})": min(values), f"max({path})": max(values)}
        fields[f"sum({path})"] = sum(values)
    return fields
