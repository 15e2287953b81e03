#include <stdio.h>
#include <stdlib.h>

#include "shop.h"

int main(void) {
    int qty;
    if (scanf("%d", &qty) != 1) exit(__LINE__);
    if (printf("%d\n", total(qty)) < 0) exit(__LINE__);
    return 0;
}
