int price(int quantity);

static inline int clamp(int n) { return n < 0 ? 0 : n; }
