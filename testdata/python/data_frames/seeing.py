"""Each call of `see` has a value, and how that should read. Seeing it must leave no sign."""

import sys
import threading
import time
import warnings

warnings.simplefilter("error")
turns = 0


def take_turns():
    global turns
    while True:
        turns += 1
        time.sleep(0.0001)


# This thread now runs only when the main one lets go of the GIL.
threading.Thread(target=take_turns, daemon=True).start()
sys.setswitchinterval(100)


def see(value, expected):
    pass


def check(value, expected):
    called, before = [], turns
    until = time.monotonic() + 0.002
    while time.monotonic() < until:
        pass
    sys.setprofile(lambda frame, event, _: event == "call" and called.append(frame.f_code.co_name))
    see(value, expected)
    sys.setprofile(None)
    assert (called, turns) == (["see"], before), (expected, called)
