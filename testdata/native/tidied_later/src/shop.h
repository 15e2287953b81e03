#include <assert.h>

#define CAP 50
#define FEW 17 // Used on line 17, where it is no __LINE__.

static const int rates[] = {3, 2};

static int rebate(int qty, int price) {
    static int cents = 100;
    return (qty < CAP ? qty : CAP) - price / cents;
}

static int total(int qty) {
    assert(qty > 0);
    int price = qty * rates[qty / 1000];
    if (qty > 10) {
        price -= rebate(qty, price) - rebate(FEW, 0);
    }
    return price;
}
