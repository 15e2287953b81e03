"""Print the versions that satisfy the requirement on the first line, and the best of them."""

import sys
from pathlib import Path

from semantic_version import SimpleSpec, Version

requirement, *lines = Path(sys.argv[1]).read_text(encoding="utf-8").split()
spec = SimpleSpec(requirement)
versions = [Version(line) for line in lines]
print("matching:", *spec.filter(versions))
print("best:", spec.select(versions))
