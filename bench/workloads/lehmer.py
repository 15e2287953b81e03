"""The traced half of many_calls.py: a tiny function whose argument is new at every call."""


def step(state: int) -> int:
    return state * 48271 % 2147483647


def advance(calls: int) -> int:
    state = 1
    for _ in range(calls):
        state = step(state)
    return state
