"""Prices the quantities that a file or the command line gives, and notes each start."""

import os
import sys

import pricing

with open("starts.log", "a") as log:
    log.write("start\n")
pricing.SETTINGS["tax"] = int(os.environ.get("TAX", 0))
words = open(sys.argv[1]).read().split() if os.path.exists(sys.argv[1]) else sys.argv[1:]
for word in words:
    print(pricing.total(int(word), 100))
