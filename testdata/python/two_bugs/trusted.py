"""The right price and days. Each start leaves a line in asked.log."""

import sys

with open(sys.argv[1]) as parcel:
    grams, zone, miles = parcel.read().split()
with open("asked.log", "a") as log:
    print(sys.argv[1], file=log)
price = 100 + int(miles) + (500 if int(grams) > 900 else 0)
print(price, 2 + int(miles) // 20 + (3 if zone == "islands" else 0))
