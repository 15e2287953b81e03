from shop.cart import Cart, price, receipt, words
