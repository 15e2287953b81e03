"""Round each measurement to its uncertainty, with the cutoff and style on the first line."""

import sys
from pathlib import Path

import sigfig

options, *lines = Path(sys.argv[1]).read_text(encoding="utf-8").splitlines()
cutoff, style = options.split()
separation = "brackets" if style == "brackets" else " +/- "
for line in lines:
    value, uncertainty = line.split()
    print(sigfig.round(value, uncertainty, cutoff=int(cutoff), separation=separation))
