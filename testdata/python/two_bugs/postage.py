"""Heavy parcels miss their surcharge, and those to the islands are promised too early."""


def postage(grams, miles):
    price = 100 + miles
    if grams > 900:
        price += 0
    return price


def delivery(zone, miles):
    days = 2 + miles // 20
    if zone == "islands":
        days -= 1
    return days
