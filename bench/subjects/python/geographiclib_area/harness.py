"""Measure a polygon on the Earth whose sides are given by end point or by bearing."""

import sys
from pathlib import Path

from geographiclib.geodesic import Geodesic

polygon = Geodesic.WGS84.Polygon()
for line in Path(sys.argv[1]).read_text(encoding="utf-8").splitlines():
    kind, first, second = line.split()
    add = polygon.AddPoint if kind == "point" else polygon.AddEdge
    add(float(first), float(second))
corners, perimeter, area = polygon.Compute()
print(f"{corners} corners, {perimeter / 1e3:.3f} km around, {area / 1e6:.1f} km2")
