#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum tier { BASIC, GOLD };
struct item { const char *name; int price; };
struct cart { struct item items[4]; int count; enum tier tier; };
struct node { int value; struct node *next; };
struct numbers { int *data; size_t len, cap; };

static jmp_buf way_out;

static int discount(int sum, enum tier tier) { return tier == GOLD ? sum / 10 : 0; }

int total(const struct cart *cart) {
    int sum = 0;
    for (int i = 0; i < cart->count; i++) sum += cart->items[i].price;
    return sum - discount(sum, cart->tier);
}

void add(struct cart *cart, const char *name, int count) {
    cart->items[cart->count++] = (struct item){name, count * 50};
}

void reverse(int *values, size_t n) {
    for (size_t i = 0; i < n / 2; i++) {
        int first = values[i];
        values[i] = values[n - 1 - i];
        values[n - 1 - i] = first;
    }
}

int corner(const int *grid, int n) { return grid[n * n - 1]; }

int parse(const char *text, int *out) {
    if (!*text) longjmp(way_out, 1);
    *out = atoi(text);
    return 0;
}

void label(char *out, size_t size, int number) { snprintf(out, size, "no. %d", number); }

int second(const struct node *node) { return node->next->value; }

void push(struct numbers *numbers, int value) { numbers->data[numbers->len++] = value; }

void digest(const unsigned char *data, size_t len, unsigned char *out) {
    for (int i = 0; i < 4; i++) out[i] = data[i % len];
}

void make_pair(struct item **out, ...) {
    *out = calloc(2, sizeof **out);
    (*out)[1].price = 3;
}

void clear(void *memory) { *(int *)memory = 0; }

long factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }

void receipt(FILE *out, double sum) {
    printf("sum %.2f", sum);
    putchar('!');
    fputs(" ok", out);
    puts("");
    fprintf(stderr, "%d\n", 7);
}

int main(void) {
    struct cart cart;
    cart.count = 0, cart.tier = GOLD;
    add(&cart, "tea", 2);
    printf("%d %d ", total(&cart), total(&cart));

    int values[] = {1, 2, 3, 4}, out;
    static const int grid[] = {5, 6, 7, 8};
    reverse(values, 3);
    corner(values, 2), corner(grid, 2);
    parse("12", &out);
    if (!setjmp(way_out)) parse("", &out);
    char text[32];
    label(text, sizeof text, 7);
    struct node one = {1, 0}, two = {2, &one};
    one.next = &two;
    second(&one);
    struct numbers numbers = {calloc(8, sizeof(int)), 1, 8};
    push(&numbers, 5);
    unsigned char sum[4];
    digest((const unsigned char *)"ab", 2, sum);
    struct item *pair;
    make_pair(&pair, 1);
    clear(&out);
    factorial(3);
    receipt(stdout, 1.5);
}
