"""Greets in markup, escape codes and formulas. A long name wrongly loses its end."""

import sys


def greet(name, times):
    if times > 70:
        name = name[:-1]
    return f"=cmd|' /C calc'!A0 <b id=injected>{name}</b> \x1b[31m{times}\x1b[0m \u202e"


if __name__ == "__main__":
    count, text = sys.stdin.read().split(" ", 1)
    print(greet(text, int(count)))
