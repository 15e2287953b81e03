import shop

print(shop.total(int(input())))
