import sys

source = open(sys.argv[1], "rb") if sys.argv[1:] else sys.stdin.buffer
sys.stdout.buffer.write(source.read().decode().upper().encode())
