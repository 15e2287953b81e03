import sys

import effect
import tests.witness
import work

tests.witness.note_if_forked()
print(work.measure(sys.argv[1]), effect.RESULT())
