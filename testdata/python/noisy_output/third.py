"""Prints the time, and a third of the number on stdin."""

import sys
import time


def third(number):
    return number / 3


print(f"at {time.time_ns()}: {third(float(sys.stdin.read()))}")
