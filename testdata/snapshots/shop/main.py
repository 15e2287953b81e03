import sys

import price

quantity, unit, country = sys.argv[1:]
if not quantity.isdigit():
    sys.exit(f"not a quantity: {quantity}")
print(price.total(int(quantity), int(unit), country))
