"""The Python half of the probe, inside the recorded process.

It imports next to nothing that a bare interpreter has not loaded, so that the program finds the
same modules as without it.
"""

import os
import sys


def start() -> None:
    if "RUNSAYER_PYTHONPATH" not in os.environ:
        from _runsayer import python_path

        python_path.restore()
    if "RUNSAYER_CHECKOUT" in os.environ and sys.version_info >= (3, 8):
        from _runsayer import checkout

        checkout.install()
    if "RUNSAYER_SEGMENTS" not in os.environ:
        return
    if sys.implementation.name != "cpython" or not (3, 9) <= sys.version_info[:2] <= (3, 14):
        return
    try:
        from _runsayer import build_tools, forking, loading, main_script, session
    except ImportError:  # An isolated subinterpreter cannot load the native half.
        return
    if build_tools.take_over():
        return
    session.record_into(os.environ["RUNSAYER_SEGMENTS"])
    loading.install()
    main_script.install()
    forking.install()
