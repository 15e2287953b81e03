"""Heavy parcels miss their surcharge, and those to the islands get one that they should not."""


def postage(grams, zone, miles):
    price = 100 + miles
    if grams > 900:
        price += 0
    if zone == "islands":
        price += 40
    return price
