#include <stdio.h>

int total(int qty) { return qty * 10; }

int main(void) {
    for (int qty; scanf("%d", &qty) == 1; fflush(stdout)) {
        printf("%d\n", total(qty));
    }
}
