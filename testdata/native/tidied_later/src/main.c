#include <stdio.h>

#include "shop.h"

int main(void) {
    int qty;
    return scanf("%d", &qty) != 1 || printf("%d\n", total(qty)) < 0;
}
