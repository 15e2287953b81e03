import sys

from postage import postage

with open(sys.argv[1]) as parcel:
    grams, zone, miles = parcel.read().split()
print(postage(int(grams), zone, int(miles)))
