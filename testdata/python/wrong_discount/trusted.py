"""The right totals: for a file that holds a quantity, or a row of arguments."""

import json
import sys
from pathlib import Path


def total(quantity, price=2):
    if quantity < 0:
        raise ValueError("negative quantity")
    return quantity * price - (5 if quantity >= 10 else 0)


if __name__ == "__main__":
    given = json.loads(Path(sys.argv[1]).read_text())
    result = total(given["quantity"]) if isinstance(given, dict) else total(given)
    if len(sys.argv) > 2:
        Path(sys.argv[2]).write_text(f"{result}\n")
    else:
        print(result)
