// Runs each line of a file as SQL on an empty database, and prints the rows and the errors.

#include <stdio.h>

#include "sqlite3.h"

static int print_row(void *unused, int columns, char **values, char **names) {
    for (int i = 0; i < columns; i++) {
        printf("%s%c", values[i] ? values[i] : "NULL", i + 1 < columns ? '|' : '\n');
    }
    return 0;
}

int main(int argc, char **argv) {
    FILE *file = argc == 2 ? fopen(argv[1], "r") : NULL;
    sqlite3 *database;
    if (file == NULL || sqlite3_open(":memory:", &database) != SQLITE_OK) {
        fputs("usage: harness SCRIPT\n", stderr);
        return 2;
    }
    char line[4096];
    while (fgets(line, sizeof line, file)) {
        if (sqlite3_exec(database, line, print_row, NULL, NULL) != SQLITE_OK) {
            printf("error: %s\n", sqlite3_errmsg(database));
        }
    }
    sqlite3_close(database);
    fclose(file);
    return 0;
}
