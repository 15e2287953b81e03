"""List the files that a git diff changes, with their added and removed lines."""

import sys
from pathlib import Path

from unidiff import PatchSet

for file in PatchSet(Path(sys.argv[1]).read_text(encoding="utf-8")):
    print(f"{file.source_file} -> {file.target_file}: +{file.added} -{file.removed}")
