test: shop
	./shop
