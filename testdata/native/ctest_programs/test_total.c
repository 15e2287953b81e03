#include <stdio.h>
#include <stdlib.h>

int total(int count);

int main(int argc, char **argv) {
    int count = atoi(argv[argc - 1]), sum = total(count);
    if (sum == 0) abort();
    printf("%d\n", sum);
    return sum != count * 10;
}
