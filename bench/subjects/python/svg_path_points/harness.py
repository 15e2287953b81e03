"""Edit an SVG path, and print its length or points along it when asked."""

import json
import sys
from pathlib import Path

from svg.path import Line, parse_path

request = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
path = parse_path(request["path"])
for step in request["steps"]:
    match step:
        case ["length"]:
            print(f"length {path.length():.3f}")
        case ["point", position]:
            point = path.point(position)
            print(f"at {position}: {point.real:.3f} {point.imag:.3f}")
        case ["extend", x, y]:
            path.append(Line(path[-1].end, complex(x, y)))
        case ["shorten"]:
            del path[-1]
        case ["drag", index, x, y]:
            path[index] = Line(path[index].start, complex(x, y))
            path[index + 1] = Line(complex(x, y), path[index + 1].end)
print(path.d())
