"""Make a thousand calls for each round."""

import sys

from lehmer import advance

print(advance(1000 * int(sys.argv[1])))
