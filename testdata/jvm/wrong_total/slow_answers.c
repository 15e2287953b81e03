// Preloaded, it holds the recorder up just before it opens the pipe for its answers to a JVM.
#define _GNU_SOURCE
#include <linux/fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

int open64(const char *path, int flags, int mode) {
    if (strstr(path, ".answers") && (flags & O_ACCMODE) == O_WRONLY) {
        close(syscall(SYS_openat, AT_FDCWD, "held-up", O_CREAT | O_WRONLY, 0600));
        sleep(1);
    }
    return syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}
