"""On "wait", it waits for a file named `go`, then does more than an unread buffer could hold."""

import os
import sys
import time


def step(number):
    return number


if sys.stdin.read() == "wait":
    with open("draft", "w") as draft:
        print(os.getpid(), os.getppid(), end="", file=draft)
    os.rename("draft", "process-ids")
    deadline = time.monotonic() + 60
    while not os.path.exists("go") and time.monotonic() < deadline:
        time.sleep(0.02)
    import colorsys

    total = sum(map(step, range(100_000)))
    with open("total", "w") as file:
        print(total, file=file)
