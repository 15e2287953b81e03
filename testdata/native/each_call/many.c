#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *ending = "";
static int last = -1;

static int step(int n) { return n % 7; }

int work(int n) {
    int sum = 0;
    for (int i = 0; i < n % 5; i++) sum += step(n);
    if (n == last) {
        puts("last");
        if (!strcmp(ending, "segv")) *(volatile int *)0 = 0;
        if (!strcmp(ending, "abort")) abort();
        if (!strcmp(ending, "exit")) exit(3);
        if (!strcmp(ending, "hang")) pause();
        if (!strcmp(ending, "fork") && fork() == 0) return step(-1);
        wait(0);
    }
    return sum;
}

static void *worker(void *first) {
    for (int n = *(int *)first; n < 400; n += 4) work(n);
    return 0;
}

int main(void) {
    static char word[16];
    int calls = 0, firsts[] = {0, 1, 2, 3};
    pthread_t threads[4];
    if (scanf("%15s %d", word, &calls) != 2) return 2;
    if (!strcmp(word, "threads")) {
        for (int i = 0; i < 4; i++) pthread_create(&threads[i], 0, worker, &firsts[i]);
        for (int i = 0; i < 4; i++) pthread_join(threads[i], 0);
    }
    ending = word, last = calls - 1;
    for (int n = 0; n < calls; n++) work(n);
}
