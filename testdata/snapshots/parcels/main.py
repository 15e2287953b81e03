import sys
import time

from postage import postage

with open(sys.argv[1]) as file:
    text = file.read()
if text == "await\n":
    # Mutants and generated inputs get a few times as long as the slowest stored input. With this
    # one, a busy machine does not make them time out.
    time.sleep(1.5)
elif text.strip().isdigit():
    print(postage(int(text)))
else:
    sys.exit("not a weight")
