import prices

print(prices.amount(int(input())))
