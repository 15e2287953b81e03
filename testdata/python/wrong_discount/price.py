"""Prints the total for the quantity in a file, or writes it to a second file."""

import sys
from pathlib import Path

import shop

result = shop.total(int(Path(sys.argv[1]).read_text()))
if len(sys.argv) > 2:
    Path(sys.argv[2]).write_text(f"{result}\n")
else:
    print(result)
