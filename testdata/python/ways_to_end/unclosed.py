import sys

out = open(sys.argv[1], "w")
out.write(sys.stdin.read())
