import sys

RESULT = sys.stdin.read().strip
