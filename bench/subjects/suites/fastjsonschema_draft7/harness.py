"""Say whether the data in a file is valid under the schema beside it."""

import json
import sys
from pathlib import Path

import fastjsonschema

case = json.loads(Path(sys.argv[1]).read_bytes())
validate = fastjsonschema.compile(case["schema"])
try:
    validate(case["data"])
except fastjsonschema.JsonSchemaException:
    print("invalid")
else:
    print("valid")
