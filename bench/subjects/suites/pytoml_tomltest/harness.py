"""Print a TOML file as JSON, or say that it is invalid."""

import json
import sys
from pathlib import Path

import pytoml

try:
    document = pytoml.loads(Path(sys.argv[1]).read_bytes().decode())
except pytoml.TomlError:
    print("invalid")
else:
    print(json.dumps(document, sort_keys=True, default=lambda value: value.isoformat()))
