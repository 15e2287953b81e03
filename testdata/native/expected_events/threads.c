#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static long square(long n) { //? threads: 3
    return n * n;            //? hits: 200001
}

static void *work(void *total) { //? callers: none, none
    for (long n = 0; n < 100000; n++) *(long *)total += square(n);
    return NULL;
}

static int in_child(int n) { //? function: (3) = 4
    return n + 1;
}

int main(void) {
    pthread_t threads[2];
    long totals[2] = {square(0), 0};
    for (int i = 0; i < 2; i++) pthread_create(&threads[i], NULL, work, &totals[i]);
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
    if (fork() == 0) _exit(in_child(3));
    int status;
    wait(&status);
    printf("%ld %d\n", totals[0] + totals[1], WEXITSTATUS(status));
}
