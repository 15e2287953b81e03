#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

typedef enum { SMALL = -1, LARGE = 9 } size;
typedef struct { int x, y; } point;
struct box { point corners[2]; const char *label; size kind; };
struct node { int value; struct node *next; };
struct flags { unsigned ready : 1; int level : 4; };
union either { int number; float fraction; };

void integers(int8_t a, uint8_t b, short c, unsigned d, long e, uint64_t f, bool g) {}
//? function: (-8, 247, -3, 4000000000, -5, big 18446744073709551615, true) = null
void wide(__int128 a) {} //? function: (big -1267650600228229401496703205376) = null
void floats(float a, double b, long double c) {} //? function: (0.5, inf, -2.25) = null
void texts(const char *a, char *b, const char *c, const char *d) {}
//? function: ("héllo", "", null, b"\xff\x01") = null
void buffer(const uint8_t *data, size_t size) {} //? function: (b"a\x00b", 3) = null
void sizes(size a, size b) {} //? function: (size.SMALL=-1, 3) = null
void grid(int (*rows)[2][2]) {} //? function: (array[array[1, 2], array[3, 4]]) = null
void many(int (*all)[20]) {}    //? function: (array[1, 0, 0, 0, 0, 0, 0, 0, +11, 7]) = null
void unknown(void *a, void (*b)(void), union either c) {}
//? function: (void{}, function{}, either{}) = null

point swap(point p) { //? function: (point{x=1, y=2}) = point{x=2, y=1}
    point q;
    q.x = p.y; //? field q.x: 2; uses: p.y
    q.y = p.x;
    return q;
}

struct box grow(struct box b) {
//? function: (box{corners=array[point{x=0, y=0}, point{x=3, y=4}], label="b", kind=size.LARGE=9}) = box{corners=array[point{x=0, y=0}, point{x=3, y=8}], label="b", kind=size.LARGE=9}
    b.corners[1].y *= 2; //? field b.corners[1].y: 8
    return b;
}

int first(struct node *list, int *out) { //? function: (node{value=1, next=node{}}, 5) = 2
    if (list->next != NULL)              //? branch list->next != null: 1 true, 0 false
        *out = list->next->value;        //? field *out: 2
    return *out;
}

int level(struct flags *f) { //? function: (flags{ready=1, level=-3}) = 1
    return f->ready && f->level < 0; //? branch f->ready != 0: 1 true, 0 false; left f->level: -3
}

int main(void) {
    integers(-8, 247, -3, 4000000000u, -5, UINT64_MAX, true);
    wide(-((__int128)1 << 100));
    floats(0.5f, 1.0 / 0.0, -2.25L);
    char empty[8] = "";
    texts("héllo", empty, NULL, "\xff\x01");
    buffer((const uint8_t *)"a\0bc", 3);
    sizes(SMALL, 3);
    int rows[2][2] = {{1, 2}, {3, 4}}, all[20] = {1, [19] = 7}, out = 5;
    grid(&rows);
    many(&all);
    unknown(rows, abort, (union either){1});
    swap((point){1, 2});
    grow((struct box){{{0, 0}, {3, 4}}, "b", LARGE});
    struct node second = {2, NULL}, head = {1, &second};
    first(&head, &out);
    return !level(&(struct flags){1, -3});
}
