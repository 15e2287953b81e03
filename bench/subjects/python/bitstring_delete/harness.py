"""Edit an array of bits through slices."""

import json
import sys
from pathlib import Path

from bitstring import BitArray

request = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
bits = BitArray(bin=request["bits"])
for action, *bounds in request["edits"]:
    span = slice(*bounds)
    if action == "delete":
        del bits[span]
    elif action == "keep":
        bits = bits[span]
    else:
        bits.append(bits[span])
print(bits.bin)
