"""The right postage. Each start leaves a line in asked.log."""

import sys

with open(sys.argv[1]) as parcel:
    grams, zone, miles = parcel.read().split()
with open("asked.log", "a") as log:
    print(sys.argv[1], file=log)
print(100 + int(miles) + (500 if int(grams) > 900 else 0))
