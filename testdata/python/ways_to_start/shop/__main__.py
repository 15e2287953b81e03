import sys

from .prices import total

quantity = int(sys.argv[1])
print(total(quantity), __name__, __package__, sys.argv, sys.path)
