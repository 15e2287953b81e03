import os

PID = os.getpid()


def RESULT():
    return os.getpid() == PID
