"""Debuggers and coverage tools see the same lines."""

import sys

lines = set()


def tracer(frame, event, _):
    if event == "line":
        lines.add(frame.f_lineno)
    return tracer


def subject(items):
    for item in items:
        if item > 1:
            break
    else:
        return None
    while item:
        item -= 1
    return item


sys.settrace(tracer)
subject([1, 2])
sys.settrace(None)
print(sorted(lines), "done")
