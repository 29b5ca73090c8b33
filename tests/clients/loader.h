/* The frame of a program that loads effects. For each file on its command line it prints one line: `ok` and what the
 * loader found, or why the loader refuses it. */
#ifndef LOADER_H
#define LOADER_H

#include "check.h"

/* Prints the line for one effect, without its end. */
static void load(void *bytes, size_t size);

int main(int count, char **arguments)
{
    for (int i = 1; i < count; ++i) {
        FILE *file = fopen(arguments[i], "rb");
        CHECK(file && fseek(file, 0, SEEK_END) == 0);
        size_t size = (size_t)ftell(file);
        void *bytes = malloc(size);
        rewind(file);
        CHECK(bytes && fread(bytes, 1, size, file) == size && fclose(file) == 0);
        load(bytes, size);
        free(bytes);
        /* The next file may crash the loader. */
        CHECK(putchar('\n') != EOF && fflush(stdout) == 0);
    }
    return 0;
}

#endif
