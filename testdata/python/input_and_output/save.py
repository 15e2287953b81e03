import sys

print("saving to", sys.argv[1])
if content := sys.stdin.buffer.read():
    with open(sys.argv[1], "ab") as out:
        out.write(content)
