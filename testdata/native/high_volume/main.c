#include <stdio.h>
#include <stdlib.h>

static long step(long n) { return n == 1000000 ? -1 : n % 7; }

int main(int count, char **words) {
    long total = 0, calls = atol(words[1]);
    for (long n = 0; n < calls; n++) total += step(n);
    printf("%ld\n", total);
}
