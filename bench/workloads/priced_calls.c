/* Calls two small functions as often as its argument says, with ever new arguments. */
#include <stdio.h>
#include <stdlib.h>

struct order { int qty, price; };

int total(int qty, int price) {
    int sum = qty * price;
    if (qty >= 100) sum -= sum / 10;
    return sum;
}

int of_order(const struct order *order) { return total(order->qty, order->price); }

int main(int argc, char **argv) {
    long sum = 0, calls = argc > 1 ? atol(argv[1]) : 0;
    for (long i = 0; i < calls; i++) sum += of_order(&(struct order){i % 1000, i / 1000});
    printf("%ld\n", sum);
}
