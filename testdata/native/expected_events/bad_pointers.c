#include <errno.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct pair { int a, b; };

static void take(struct pair *p) {}
//? function: (null) = null, (unreadable) = null, (unreadable) = null, (unreadable) = null, (pair{a=1, b=2}) = null, (pair{a=4, b=unreadable}) = null

static void text(const char *s) {} //? function: ("ends") = null, (unreadable) = null

static void address(uintptr_t a, long b) {} //? function: (unreadable, unreadable) = null

static void on_fault(int number) { //? callers: main
    _exit(write(1, "caught\n", 7) != 7);
}

int main(void) {
    signal(SIGSEGV, on_fault);
    char *pages = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages + 4096, 4096, PROT_NONE);
    struct pair *volatile freed = malloc(sizeof *freed), half;
    free(freed);

    errno = EDOM;
    take(NULL);
    take((struct pair *)8);
    take((struct pair *)(pages + 4096));
    take(freed);
    take(memcpy(pages + 1, &(struct pair){1, 2}, sizeof half));
    half.a = 4;
    take(&half);
    text(memcpy(pages + 4092, "ends", 4));
    text(pages + 4096);
    address((uintptr_t)pages, (long)&half);
    printf("%d\n", errno == EDOM);
    fflush(stdout);
    return *(volatile char *)(pages + 4096);
}
