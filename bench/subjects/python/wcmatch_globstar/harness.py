"""Print the paths that match the extended glob pattern on the first line."""

import sys
from pathlib import Path

from wcmatch import glob

pattern, *paths = Path(sys.argv[1]).read_text(encoding="utf-8").splitlines()
for path in glob.globfilter(paths, pattern, flags=glob.GLOBSTAR | glob.EXTGLOB):
    print(path)
