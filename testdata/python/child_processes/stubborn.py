"""On "hang", it sleeps and ignores SIGTERM. So do a child, and an orphan in a session of its own."""

import os
import signal
import sys
import time

from work import square

square(2)
if sys.stdin.read() == "hang":
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    ids = [os.getpid()]
    if os.fork() == 0:
        ids.append(os.getpid())
        if os.fork() == 0:
            os.setsid()
            if os.fork():
                os._exit(0)
            with open("draft", "w") as draft:
                print(*ids, os.getpid(), end="", file=draft)
            os.rename("draft", "process-ids")
    time.sleep(60)
