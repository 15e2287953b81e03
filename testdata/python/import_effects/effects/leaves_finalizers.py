import atexit


class Cycle:
    def __del__(self):
        print("finalized")


cycle = Cycle()
cycle.itself = cycle
atexit.register(print, "at exit")
RESULT = str
