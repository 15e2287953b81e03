"""The probe holds no file that the program could see or close."""

import os


def work():
    return sorted(os.listdir("/dev/fd"))


print(work())
os.closerange(3, 256)
os.chdir("/")
os.environ.clear()
import colorsys

print(work(), colorsys.ONE_THIRD, "done")
