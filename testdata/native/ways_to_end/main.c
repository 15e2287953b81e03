#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int begin(int n) { return n + 1; }

static void end(const char *how) {
    if (strcmp(how, "term") == 0) raise(SIGTERM);
    if (strcmp(how, "kill") == 0) raise(SIGKILL);
    if (strcmp(how, "segv") == 0) *(volatile int *)NULL = 1;
    if (strcmp(how, "abort") == 0) abort();
    if (strcmp(how, "exit") == 0) _exit(3);
    if (strcmp(how, "hang") == 0) {
        signal(SIGTERM, SIG_IGN);
        if (fork() == 0) printf("%d\n", getpid());
        fflush(stdout);
        for (;;) pause();
    }
    while (strcmp(how, "flood") == 0) puts("more");
}

int main(void) {
    char how[16] = "";
    begin(scanf("%15s", how));
    end(how);
}
