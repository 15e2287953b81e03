"""Say whether the data in a file is valid under the schema beside it."""

import json
import sys
from pathlib import Path

import jschon

jschon.create_catalogue("2019-09", default=True)
draft = jschon.URI("https://json-schema.org/draft/2019-09/schema")
case = json.loads(Path(sys.argv[1]).read_bytes())
schema = jschon.JSONSchema(case["schema"], metaschema_uri=draft)
print("valid" if schema.evaluate(jschon.JSON(case["data"])).valid else "invalid")
