"""Say whether each version satisfies the specifiers on the first line."""

import sys
from pathlib import Path

from packaging.specifiers import SpecifierSet

requirement, *versions = Path(sys.argv[1]).read_text(encoding="utf-8").split()
specifiers = SpecifierSet(requirement)
for version in versions:
    print(version, specifiers.contains(version, prereleases=True))
