"""Hides that the recorder has put the probe back on a PYTHONPATH that a wrapper had replaced.

`python_path.rs` in the recorder describes what it did.
"""

import os

FOLDER = os.path.dirname(os.path.dirname(__file__))
ROOM = 1024


def restore() -> None:
    entries = os.environ.get("PYTHONPATH", "").split(":")
    if len(entries) < 2 or entries[0] != entries[1] or os.path.normpath(entries[0]) != FOLDER:
        return
    os.environ["RUNSAYER_PYTHONPATH"] = entries[0] + ":" * (len(entries[0]) + ROOM)
    del os.environ["PYTHONPATH"]
    if "RUNSAYER_P" in os.environ:
        os.environ["PYTHONPATH"] = os.environ.pop("RUNSAYER_P")
