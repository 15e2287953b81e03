import sys

import rota

if rota.next_shift(sys.stdin.read().split()) == "CY":
    sys.exit(1)
