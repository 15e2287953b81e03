import sys

quantity, unit, country = int(sys.argv[1]), int(sys.argv[2]), sys.argv[3]
goods = quantity * unit
print(goods - (goods // 10 if quantity >= 10 else 0) + (3 if country == "UK" else 8))
