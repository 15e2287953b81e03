"""The way in: the recorder puts this folder first on PYTHONPATH, and Python imports this file."""

import os
import sys

try:
    import _runsayer

    _runsayer.start()
finally:
    _folder = os.path.dirname(__file__)
    sys.path[:] = [entry for entry in sys.path if entry != _folder]
    sys.path_importer_cache.pop(_folder, None)

# The program's own sitecustomize takes this one's place. If it has none, `site` expects the error.
del sys.modules[__name__]
__import__(__name__)
