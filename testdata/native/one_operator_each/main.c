#include <stdbool.h>
#include <stdio.h>

bool is_odd(int a) { return a % 2 == 1; }

int op_add(int a, int b) {
    return a + b;
}

int op_remainder(int a, int b) {
    return a % b;
}

int op_bits(int a, int b) {
    return a & b;
}

int op_assign(int a, int b) {
    a -= b;
    return a;
}

int op_less(int a, int b) {
    return a < b;
}

int op_both(int a, int b) {
    if (a > 4 && b > 4) {
        return 1; // both
    }
    return 0; // not both
}

int op_either(int a, int b) {
    return a > 4 || b > 4;
}

int op_flag(int a, int b) {
    if (is_odd(a)) {
        return 1;
    }
    return 0;
}

void print(int (*f)(int, int)) { printf("%d %d %d %d\n", f(6, 3), f(3, 3), f(2, 5), f(7, 6)); }

int main(void) {
    print(op_add);
    print(op_remainder);
    print(op_bits);
    print(op_assign);
    print(op_less);
    print(op_both);
    print(op_either);
    print(op_flag);
}
