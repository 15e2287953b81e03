#include "price.h"

int price(int quantity) { return clamp(quantity) * (quantity > 10 ? 9 : 10); }
