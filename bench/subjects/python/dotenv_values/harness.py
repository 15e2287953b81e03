"""Print the settings that a .env file defines."""

import io
import sys
from pathlib import Path

from dotenv import dotenv_values

text = Path(sys.argv[1]).read_text(encoding="utf-8")
for key, value in sorted(dotenv_values(stream=io.StringIO(text)).items()):
    print(key, repr(value))
