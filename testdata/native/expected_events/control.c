#include <stdio.h>

enum colour { RED, GREEN = 5, BLUE };

static int calls;

static int sign(int x) { //? function: (4) = 1, (-2) = -1, (0) = 0; callers: main, main, main
    calls = calls + 1;   //? global: 1, 2, 3; uses: calls
    if (x > 0)           //? branch x > 0: 1 true, 2 false; left: 4, -2, 0; right: 0, 0, 0
        return 1;        //? hits: 1
    return x < 0 ? -1 : 0; //? hits: 2; condition x < 0: 1 true, 1 false
}

static int within(int x, unsigned low) {
    if (x >= 0 && !(x < low)) { //? branch x >= 0: 2 true, 1 false; branch x < low: 1 true, 1 false
        return 1;               //? hits: 1
    }
    return 0; //? hits: 2
}

static int sum(const int *items, int count) {
    int total = 0;
    for (int i = 0; i < count; i++) { //? loop: 1 never, 1 once, 1 more; hits: 3
        if (items[i] == 2)            //? branch items[i] == 2: 1 true, 3 false
            continue;                 //? hits: 1
        total += items[i];            //? local: 1, 1, 4
    }
    return total;
}

static int halve(int n) {
    int steps = 0;
    do { //? loop: 0 never, 1 once, 1 more
        n = n / 2; //? division n / 2: 0, 2, 1, 0; left: 1, 4, 2, 1
        steps++;
    } while (n);   //? branch n != 0: 2 true, 2 false
    while (steps > 1 && n == 0) { //? loop: 1 never, 0 once, 1 more
        steps--;
    }
    return steps;
}

static const char *name(enum colour c) {
    switch (c) { //? branch c == RED: 1 true, 0 false; branch c == GREEN or BLUE: 2 true, 0 false
    case RED:
        return "red"; //? hits: 1
    case GREEN:
    case BLUE:
        return "cool"; //? hits: 2
    }
    return "none"; //? hits: 0
}

static int percent(int part) {
    return part * 100; //? overflow: 1
}

static int is_vowel(char letter) { //? function: ("a") = 1
    return letter == 'a';          //? condition letter == 'a': 1 true, 0 false
}

int main(void) {
    int items[] = {1, 2, 3}; //? local: array[1, 2, 3]
    printf("%d\n", sign(4));
    printf("%d\n", sign(-2));
    printf("%d\n", sign(0));
    printf("%d\n", within(5, 3) + within(1, 3) + within(-1, 3));
    for (int count = 0; count < 4; count += count + 1)
        printf("%d\n", sum(items, count));
    printf("%d\n", halve(1));
    printf("%d\n", halve(4));
    printf("%s %s %s\n", name(RED), name(GREEN), name(BLUE));
    percent(3);
    percent(30000000);
    return !is_vowel('a');
}
