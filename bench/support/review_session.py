"""Answer `runsayer review` through a pseudo-terminal."""

import os
import pty
import subprocess
import time

from support.cli import Store
from support.subject import Truth

PROMPT = b"[q]uit > "


def pauses(store: Store, truth: Truth, answers: int) -> list[float]:
    """Return the seconds from each key to the next question."""
    ours, theirs = pty.openpty()
    with subprocess.Popen(
        store.command("review"), stdin=theirs, stdout=theirs, stderr=theirs
    ) as review:
        os.close(theirs)

        def question() -> str:
            shown = b""
            while not shown.endswith(PROMPT):
                shown += os.read(ours, 1 << 16)
            return shown.decode().partition("\r\n  Input")[0].rpartition("\n")[2]

        run, seconds = question(), []
        for _ in range(answers):
            key = truth[run][0].encode()
            start = time.perf_counter()
            os.write(ours, key)
            run = question()
            seconds.append(time.perf_counter() - start)
        review.kill()
    os.close(ours)
    return seconds
