import ctypes
import os
import resource
import signal
import sys

from work import square


def die(way):
    square(2)
    if way == "segfault":
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        ctypes.string_at(0)
    os.kill(os.getpid(), getattr(signal, way))


die(sys.stdin.read())
