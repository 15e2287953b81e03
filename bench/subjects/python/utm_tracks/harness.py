"""Project a track to UTM, each point in its own zone or all in the zone of the first."""

import sys
from pathlib import Path

import utm

mode, *lines = Path(sys.argv[1]).read_text(encoding="utf-8").splitlines()
points = [tuple(map(float, line.split())) for line in lines]
zone = utm.from_latlon(*points[0])[2:] if mode == "one-zone" else ()
for point in points:
    easting, northing, number, letter = utm.from_latlon(*point, *zone)
    print(f"{number}{letter} {easting:.1f} {northing:.1f}")
