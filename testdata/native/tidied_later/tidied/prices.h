/* What an order costs. */
#include <assert.h>

#define CAP 50
#define FEW 17

static const int rates[] = {3, 2};
static int discount(int count, int cost);

static int amount(int pieces)
{
    assert(pieces > 0);
    int due = pieces
        * rates[pieces / 1000];
    if (pieces > 10) { due -= discount(pieces, due) - discount(FEW, 0); } // A bulk order.
    return due;
}

static int discount(int count, int cost) { static int per = 100; return (count < CAP ? count : CAP) - cost / per; }
