import sys

from postage import delivery, postage

with open(sys.argv[1]) as parcel:
    grams, zone, miles = parcel.read().split()
print(postage(int(grams), int(miles)), delivery(zone, int(miles)))
