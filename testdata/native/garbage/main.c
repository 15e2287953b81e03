#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct record { char tag; long count; int parts[4]; char name[16]; struct record *next; };

static void litter(void) {
    void *volatile addresses[64];
    for (int i = 0; i < 64; i++) addresses[i] = malloc(sizeof(struct record));
    for (int i = 0; i < 64; i++) {
        for (int j = 0; j < 7; j++) ((void **)addresses[i])[j] = (void *)addresses;
        free(addresses[i]);
    }
}

static void fill(struct record *r, int *out, char *buffer) { r->tag = 'r'; }

static struct record on_the_stack(void) {
    struct record r;
    int out;
    char buffer[32];
    fill(&r, &out, buffer);
    return r;
}

int main(void) {
    litter();
    struct record r = on_the_stack(), *heap = malloc(sizeof r);
    fill(heap, heap->parts, heap->name);
    litter();
    heap = realloc(heap, 2 * sizeof r);
    fill(heap + 1, heap[1].parts, heap[1].name);
    size_t hash = (size_t)heap / 16 % 1000;
    printf("%c %d\n", r.tag, hash < 1000);
}
