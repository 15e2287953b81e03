"""The way in: the recorder puts this folder first on PYTHONPATH, and Python imports this file."""

import os
import sys

# The probe lies in runsayer's cache, so its bytecode can be kept whatever the program's setting is.
_dont_write_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, False
try:
    import _runsayer

    _runsayer.start()
finally:
    sys.dont_write_bytecode = _dont_write_bytecode
    _folder = os.path.dirname(__file__)
    sys.path[:] = [entry for entry in sys.path if entry != _folder]
    sys.path_importer_cache.pop(_folder, None)

# The program's own sitecustomize takes this one's place. If it has none, `site` expects the error.
del sys.modules[__name__]
__import__(__name__)
