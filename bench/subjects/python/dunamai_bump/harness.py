"""Bump a version and print it in a given style."""

import json
import sys
from pathlib import Path

from dunamai import Style, Version

request = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
version = Version.parse(request["version"]).bump(**request["bump"])
print(version.serialize(style=Style(request["style"])))
