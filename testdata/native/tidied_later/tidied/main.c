#include <stdio.h>

#include "prices.h"

int main(void) {
    int qty;
    return scanf("%d", &qty) != 1 || printf("%d\n", amount(qty)) < 0;
}
