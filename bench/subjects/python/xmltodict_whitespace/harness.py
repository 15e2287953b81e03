"""Convert an XML document to JSON."""

import json
import sys
from pathlib import Path

import xmltodict

text = Path(sys.argv[1]).read_text(encoding="utf-8")
print(json.dumps(xmltodict.parse(text), indent=1))
