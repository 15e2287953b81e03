/* Every __LINE__ has moved. */
#include <stdio.h>
#include <stdlib.h>

#include "prices.h"

int main(void) {
    int qty;
    if (scanf("%d", &qty) != 1) exit(__LINE__);
    if (printf("%d\n", amount(qty)) < 0) exit(__LINE__);
    return 0;
}
