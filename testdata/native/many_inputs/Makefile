CC = gcc
CFLAGS = -O2 -Wall -Wlogical-op -Werror -MMD

shop: main.o libprice.a
	$(CC) -o $@ $^

libprice.a: price.o
	ar rcs $@ $^

-include *.d
