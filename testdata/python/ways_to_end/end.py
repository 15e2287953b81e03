"""Ends in the way that its argument names."""

import atexit
import os
import signal
import sys
import threading

kept = []


class Noisy:
    def __del__(self):
        print("finalized")


class Cancelled(KeyboardInterrupt):
    pass


def returns():
    pass


def exits_with_none():
    sys.exit()


def exits_with_a_number():
    sys.exit(3)


def exits_with_a_negative_number():
    sys.exit(-2)


def exits_with_a_huge_number():
    sys.exit(2**70)


def exits_with_a_message():
    sys.exit("a message")


def exits_at_once():
    os._exit(4)


def raises():
    raise ValueError("uncaught")


def exits_in_the_excepthook():
    sys.excepthook = lambda *_: sys.exit(5)
    raise ValueError


def is_interrupted():
    raise KeyboardInterrupt


def raises_a_kind_of_interrupt():
    raise Cancelled


def is_terminated():
    os.kill(os.getpid(), signal.SIGTERM)


def has_an_exit_handler():
    atexit.register(print, "at exit")


def leaves_a_finalizer():
    kept.append(Noisy())


def leaves_a_cycle():
    noisy = Noisy()
    noisy.itself = noisy


def leaves_a_generator():
    def suspended():
        try:
            yield
        finally:
            print("closed")

    kept.append(suspended())
    next(kept[0])


def leaves_a_thread():
    threading.Thread(target=lambda: (threading.main_thread().join(), print("late"))).start()


def replaces_stdout():
    sys.stdout = open(1, "w", closefd=False)
    print("through another file")


def closes_stdout():
    sys.stdout.close()


def loses_stdout():
    os.close(1)


def drops_stderr():
    sys.stderr = None
    raise ValueError


print("in the buffer")
globals()[sys.argv[1]]()
