import sys

RESULT = sys.argv[1].upper
