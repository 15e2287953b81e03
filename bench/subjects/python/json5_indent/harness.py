"""Write a document that holds dates, decimals, sets and complex numbers as JSON5."""

import json
import sys
from collections.abc import Callable
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any

import json5

TYPES: dict[str, Callable[[Any], object]] = {
    "$date": date.fromisoformat,
    "$decimal": Decimal,
    "$set": set,
    "$complex": complex,
}


def revive(fields: dict[str, Any]) -> object:
    tag = next(iter(fields), "")
    return TYPES[tag](fields[tag]) if tag in TYPES else fields


def simplify(value: object) -> object:
    if isinstance(value, set):
        return sorted(value)
    if isinstance(value, complex):
        return {"real": value.real, "imag": value.imag}
    return str(value)


request = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"), object_hook=revive)
print(json5.dumps(request["document"], default=simplify, **request["options"]))
