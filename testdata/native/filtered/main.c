#include <assert.h>

static int inner(int n) { return n + 1; }

static int middle(int n) {
    assert(n < 100);
    int result = inner(n);
    return result;
}

int main(void) { return middle(1) != 2; }
