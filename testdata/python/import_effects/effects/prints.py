import sys

print("flushed", flush=True)
print("still in the buffer")
print("a warning", file=sys.stderr)
RESULT = str
