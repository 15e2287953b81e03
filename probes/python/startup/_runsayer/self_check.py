"""Has the recorder try the probe on an interpreter that is newer than it, in another process.

The native half could crash here, so this asks without it.
"""

import _socket
import os
import sys


def has_passed() -> bool:
    words = (b"check", os.fsencode(sys.executable or ""), sys.version.encode(), b"0", b"", b"")
    recorder = _socket.socket(_socket.AF_UNIX)
    try:
        recorder.connect(os.environ["RUNSAYER_CODE"])
        recorder.sendall(b"\0".join(words))
        recorder.shutdown(_socket.SHUT_WR)
        return bool(recorder.recv(1))
    except OSError:
        return False
    finally:
        recorder.close()
