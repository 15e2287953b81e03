import csv
import sys


def tier(qty):
    if qty > 100:
        return "pallet"
    return "box"


with open(sys.argv[1], newline="") as orders:
    print("id,tier,total")
    for order in csv.DictReader(orders):
        qty = int(order["qty"])
        if qty == 0:
            continue
        print(float(order["id"]), tier(qty), qty * 2, sep=",")
