"""Echoes stdin. On "wait" it waits until it is orphaned, and on "die" it kills itself."""

import os
import signal
import sys
import time


def obey(order):
    parent = os.getppid()
    deadline = time.monotonic() + 30
    while order == "wait" and os.getppid() == parent and time.monotonic() < deadline:
        time.sleep(0.05)
    if order == "die":
        os.kill(os.getpid(), signal.SIGKILL)
    return order


print(obey(sys.stdin.read()))
