"""Print a TOML file as JSON, or say that it is invalid."""

import json
import sys
from pathlib import Path

import qtoml

try:
    document = qtoml.loads(Path(sys.argv[1]).read_bytes().decode())
except qtoml.decoder.TOMLDecodeError:
    print("invalid")
else:
    print(json.dumps(document, sort_keys=True, default=lambda value: value.isoformat()))
