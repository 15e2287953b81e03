import sys

import effect
import work

print(work.measure(sys.argv[1]), effect.RESULT())
