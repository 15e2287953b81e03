import sys

while True:
    print("y" * 100_000)
    print("n" * 100_000, file=sys.stderr)
